from datetime import UTC, datetime

import pytest

from formhunter.common.times import age, any_date
from formhunter.page import Page
from formhunter.results.attributes.dates import cited_year, lone_date, lone_year
from formhunter.results.model import Answer

NOON = datetime(2025, 3, 20, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        *("4 marca 2024", "4 Mart 2024", "4. maaliskuuta 2024", "2024. március 4.", "04-Mar-2024"),
        *("4 de març de 2024", "4 марта 2024 г.", "4 Μαρτίου 2024", "4 มีนาคม 2567", "4 मार्च 2024"),
        *("4 tháng 3, 2024", "4. ožujka 2024.", "Mon, 04 Mar 2024 09:00:00 GMT", "20240304"),
        *("Mon Mar 4 09:00:00 UTC 2024", "2024-03-04T23:30:00-08:00", "1709553600"),
        *("1709553600000", "1709553600.25", "/Date(1709553600000+0100)/"),
    ],
)
def test_dates(text):
    assert any_date(text) == "2024-03-04"


def test_one_name_for_two_months():
    assert any_date("4 listopada 2024") == "2024-11-04"
    assert any_date("4. listopada 2024.") == "2024-10-04"


@pytest.mark.parametrize("text", ["0", "48211", "0001-01-01T00:00:00", "1970-01-01T00:00:00Z"])
def test_no_date(text):
    assert any_date(text) is None


def test_a_number_is_a_time_only_in_a_column_of_dates():
    assert lone_date("1709553600") is None


@pytest.mark.parametrize(
    ("day", "texts"),
    [
        ("03-20", ["Today", "Posted today", "Just posted", "5 hours ago", "an hour ago", "今天"]),
        ("03-19", ["yesterday", "Gestern, 14:05", "hace un día", "il y a un jour", "20h ago"]),
        ("03-17", ["Posted 3 Days Ago", "3d ago", "3天前", "发布于3天前", "3日前", "3일 전"]),
        ("03-17", ["3 дня назад", "3 dni temu", "há 3 dias", "3 gün önce", "3 dagen geleden"]),
        ("03-18", ["two days ago", "vor zwei Tagen", "il y a deux jours", "hace dos días"]),
        ("03-13", ["last week", "Posted last week", "letzte Woche", "a week ago"]),
        ("03-06", ["vor 2 Wochen", "Publiée il y a 2 semaines", "2 settimane fa"]),
    ],
)
def test_ages(day, texts):
    assert {text: age(text).date_at(NOON) for text in texts} == dict.fromkeys(texts, f"2025-{day}")


@pytest.mark.parametrize(
    "text",
    [
        "30+ days ago",
        "over 2 weeks ago",
        "vor mehr als 30 Tagen",
        "il y a 30+ jours",
        "2 years ago",
        "Active 3 days ago",
    ],
)
def test_an_open_age_is_no_date(text):
    assert age(text).date_at(NOON) is None


def test_last_week_is_any_day_of_it():
    assert age("last week") == age("1 week ago")


@pytest.mark.parametrize(
    "text",
    ["Apply today", "in 3 days", "3 days left", "3m ago", "USA Today", "twenty one days ago"],
)
def test_no_age(text):
    assert age(text) is None


@pytest.mark.parametrize("header", ["", "soon", "Thu, 01 Jan 1970 00:00:09 GMT"])
def test_an_answer_without_a_sound_date_is_from_now(header):
    before = datetime.now(UTC)
    assert Answer(Page("http://a.test/", ""), headers={"date": header}).time >= before


@pytest.mark.parametrize(
    "text",
    [
        *("Quill, Edda R., 1952", "Edda Quill (1921-1990)", "Quill, Edda, 1952-", "Quill, b. 1952"),
        *(
            "Edda Quill (née en 1952)",
            "Edda Quill (*1952)",
            "山田花子 1952年生",
            "Quill, E. (1952- )",
        ),
    ],
)
def test_a_life_is_not_the_year_of_a_work(text):
    assert (lone_year(text), cited_year(text)) == (None, None)


@pytest.mark.parametrize(
    "text", ["Quill, Edda, 1921-1990. Salt. Faber, 1975", "London, Faber, 1975", "Quill, B. (1975)"]
)
def test_the_year_of_a_work_stays(text):
    assert cited_year(text) == "1975"
