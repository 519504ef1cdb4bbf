"""An old Chinese catalogue, whose pages and queries are in Big5."""

from formhunter.demo import layouts
from formhunter.demo.records import Field, books
from formhunter.demo.searchable import Design, SearchableSite, Wording
from formhunter.demo.site import Look

LOOK = Look(
    name="青硯圖書館",
    welcome="歡迎使用館藏目錄，請輸入書名或作者查詢。",
    pages={"/hours.htm": ("開放時間", "週二至週日上午九時至下午五時開放，週一休館。")},
    frame=layouts.TABLE_FRAME,
    home_label="首頁",
    language="zh-TW",
    charset="big5",
)
WORDING = Wording(
    button="查詢",
    results="查詢結果",
    count="共 {total} 筆，顯示第 {first} 至 {last} 筆",
    nothing="查無資料，請重新輸入。",
    previous="上一頁",
    next="下一頁",
    title="書名",
    browse="分類瀏覽",
    featured="新書通報",
)


def design() -> Design:
    return Design(
        look=LOOK,
        fields=(Field("sm", "書名", ("title",)), Field("zz", "作者", ("author",))),
        field_layout=layouts.table_fields,
        columns={"author": "作者", "year": "出版年", "subject": "分類", "isbn": "ISBN"},
        listing=layouts.labelled_list,
        action="/cgi-bin/query",
        record_path="/cgi-bin/book/{id}",
        browse_by="subject",
        page_size=5,
        wording=WORDING,
    )


def create() -> SearchableSite:
    return SearchableSite(design(), books("chinese_books"))
