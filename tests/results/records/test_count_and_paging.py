import pytest

from formhunter.results.records import find_records
from formhunter.results.records.paging import may_offer_page
from tests.results.records.pages import BOOKS, PICKS, QUERY, URL, answer, results

RESULTS = results("wiki")


@pytest.mark.parametrize(
    ("wording", "total"),
    [
        ("Results 1 - 7 of about 1,234,000 for river (0.31 seconds)", 1234000),
        ("Showing <b>1</b> to <b>7</b> of <b>93</b> entries", 93),
        ("1..7 out of 156", 156),
        ("Showing all 7 results", 7),
        ("Showing 7 of 48 products", 48),
        ("Your search returned 212 results.", 212),
        ("Search found 31 matches: river", 31),
        ("Page 1 of 12 (84 items)", 84),
        ("Search results (64)", 64),
        ("1,000+ river jobs", 1000),
        ("Number of hits: 88", 88),
        ("Total number of books: 88", 88),
        ("Search – 233 results - page 1", 233),
        ("Hits 1-7 (out of about 200 total matching pages)", 200),
        ("1-7 of the first 500", 500),
        ("Showing 7 of 500", 500),
        ("Showing 7 results", 7),
        ("<div>233</div><div>results</div>", 233),
        ("Your search resulted in 45 titles", 45),
        ("Books (233)", 233),
        ("検索結果 233件", 233),
        ("Closed from 1/16 to 1/27", None),
        ("10 results per page<br>Total: 55", 55),
        ("Ungefähr 12.300 Ergebnisse", 12300),
        ("Treffer 1 bis 7 von 1'419", 1419),
        ("1\u202f204 résultats", 1204),
        ("Se han encontrado 45 libros", 45),
        ("Risultati da 1 a 7 di 90", 90),
        ("Znaleziono 130 wyników", 130),
        ("Найдено 2 345 книг", 2345),
        ("Нашлось 12 тыс. результатов", 12000),
        ("共找到 328 条记录", 328),
        ("找到相关结果约1,230个", 1230),
        ("共1.5万件商品", 15000),
        ("１２３件中 1～7件を表示", 123),
        ("검색결과 총 77건", 77),
        ("٤٥ نتيجة", 45),
        ("1-7 (233)", 233),
        ("Page 1 of 12, total 84", 84),
        ("Number of records in this set: 88", 88),
        ("Results for the words river and weir (64)", 64),
        ("We found 45 lovely cottages", 45),
        ("45 cottages match your search", 45),
        ("There are 45 tickets", 45),
        ("Your query returns 45 documents", 45),
        ("Environ 1,2 millions de résultats", 1200000),
        ("233 sonuçtan 1-7 arası gösteriliyor", 233),
        ("Sökningen gav 45 träffar", 45),
        ("Tìm thấy 45 kết quả", 45),
        ("Βρέθηκαν 45 εγγραφές", 45),
        ("Leiti 45 vastet", 45),
        ("Anzahl der Treffer: 45", 45),
        ("命中 45 种", 45),
        ("Viewing 1 through 7 of 45", 45),
        ("Results 1–7 / 45", 45),
        ("Displaying items 1 - 7 of 45 in total", 45),
        ("Now showing items 1-7 of 45", 45),
        ("1 - 7 sur un total de 45", 45),
        ("Mostrando 1 a 7 de un total de 45 registros", 45),
        ("Showing 1-7 results of 45", 45),
        ("7 results (450 total)", 7),
        ("Top 7 of 45 matching documents", 45),
        ("Matches 1-7 of exactly 45", 45),
        ("Page 1 of 12", None),
        ("Show 20 results per page", None),
        ("12 items in your basket", None),
    ],
)
def test_hit_count(wording, total):
    assert find_records(answer(f"<p>{wording}</p>{RESULTS}"), QUERY).total == total


@pytest.mark.parametrize("wording", ["One result", "We found one book", "Ein Treffer"])
def test_a_count_of_one_in_words(wording):
    page = answer(f"<p>{wording}</p>{results('wiki', BOOKS[:1])}")
    assert find_records(page, QUERY).total == 1


@pytest.mark.parametrize("query", ["1984", "basket", "no results found", "100 books"])
def test_the_query_is_not_read_as_a_statement(query):
    result_page = find_records(answer(f"<p>Books matching {query}: 17 results</p>{RESULTS}"), query)
    assert (result_page.total, len(result_page.records)) == (17, 7)


@pytest.mark.parametrize(
    "wording",
    [
        "Your search did not match any documents.",
        "No products were found matching your selection.",
        "Sorry, there are no jobs that match your search",
        "Your search yielded no results",
        "Found 0 results",
        "0 jobs found",
        "Ihre Suche ergab keine Treffer.",
        "Aucun résultat",
        "No se encontraron libros",
        "Nenhum produto encontrado",
        "Nessun risultato",
        "По вашему запросу ничего не найдено",
        "抱歉，没有找到相关商品",
        "該当する資料は見つかりませんでした",
        "검색 결과가 없습니다",
    ],
)
def test_says_empty(wording):
    result_page = find_records(answer(f"<p>{wording}</p>{PICKS}"), "qzxv")
    assert result_page.says_empty
    assert not result_page.records


@pytest.mark.parametrize(
    ("pager", "is_found"),
    [
        ('<a rel="next" href="/n">x</a>', True),
        ('<a href="/p">Previous</a> <a href="/n">Next 10 results »</a>', True),
        ('<a href="/n">Nächste Seite</a>', True),
        ('<a href="/n">下一页</a>', True),
        ('<a href="/n" aria-label="Go to next page"><svg></svg></a>', True),
        ('<a href="/n"><img src="/i/btn_next.gif"></a>', True),
        ('<a href="/n">›</a> <a href="/last">»</a>', True),
        ('<a href="/1">1</a> <b>2</b> <a href="/n">3</a> <a href="/4">4</a>', True),
        ('<a class="active" href="/1">1</a> <a href="/n">2</a>', True),
        ('<a href="/1">1</a> <a href="/2">2</a> <b>3</b>', False),
        ('<li class="disabled"><a href="/n">Next</a></li>', False),
        ('<a href="#">Next</a> <a href="javascript:go(2)">Next</a>', False),
        ('<a href="/n" aria-label="next page">Previous</a>', False),
        ('<a href="/n">Next day delivery</a>', False),
        (f'<a href="{URL}">Next</a>', False),
    ],
)
def test_next_page(pager, is_found):
    page = answer(f"{RESULTS}<div>{pager}</div>")
    result_page = find_records(page, QUERY)
    assert result_page.next_url == ("https://example.org/n" if is_found else None)
    assert may_offer_page(page, result_page.rows) == (is_found or ">2</a>" in pager)
    assert result_page.has_next == is_found


@pytest.mark.parametrize(
    ("here", "target", "is_next"),
    [("", "page=2", True), ("&page=3", "page=2", False), ("&start=7", "start=14", True)],
)
def test_next_page_in_an_unknown_language(here, target, is_next):
    page = answer(f'{RESULTS}<div><a href="?{target}">Nesaf</a></div>', URL + here)
    expected = f"https://example.org/search?{target}" if is_next else None
    assert find_records(page, QUERY).next_url == expected
