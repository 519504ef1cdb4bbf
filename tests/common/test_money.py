import random

import pytest

from formhunter.common.money import currency, find_sums
from formhunter.common.pay import Pay
from formhunter.results.attributes import Column, amounts


@pytest.mark.parametrize(
    ("text", "price", "code"),
    [
        ("7€40", 7.4, "EUR"),
        ("7zł40", 7.4, "PLN"),
        ("£7·40", 7.4, "GBP"),
        ("7 € 05", 7.05, "EUR"),
        ("Prix : 19€90 TTC", 19.9, "EUR"),
        ("7 ,40 €", 7.4, "EUR"),
        ("7, 40 €", 7.4, "EUR"),
        ("$ 14 95", 14.95, "$"),
        ("$14 . 95", 14.95, "$"),
        ("Vol. 2 £15", 15, "GBP"),
        ("15€12€", 12, "EUR"),
        ("24,- €", 24, "EUR"),
        ("Fr. 1'250.50", 1250.5, "Fr."),
        ("₹1,24,999.50", 124999.5, "INR"),
        ("Rs.9,60,000/-", 960_000, "Rs"),
        ("₹45 Lakh", 4_500_000, "INR"),
        ("₹1.25 Cr", 12_500_000, "INR"),
        ("$1.2M", 1_200_000, "$"),
        ("3万5000円", 35_000, "JPY"),
        ("1,5 Mio. €", 1_500_000, "EUR"),
        ("$20.00 CAD", 20, "CAD"),
        ("KWD 4.750", 4.75, "KWD"),
        ("Rp 89.000", 89_000, "IDR"),
        ("89.000đ", 89_000, "VND"),
        ("149,90 TL", 149.9, "TRY"),
        ("3 990 Ft", 3990, "HUF"),
        ("320 грн", 320, "UAH"),
        ("PHP 450.00", 450, "PHP"),
        ("NGN 900", 900, "NGN"),
        ("٤٥ ر.س", 45, "SAR"),
    ],
)
def test_prices(text, price, code):
    assert amounts.price("price", text) == {"price": price, "currency": code}


@pytest.mark.parametrize("text", ["TOP 10", "PHP 8.1", "823.91 MUR", "ALL 25", "RM 101", "R 4"])
def test_a_word_before_a_number_is_no_currency(text):
    assert not list(find_sums(text))


def test_no_thousands_follow_a_nought():
    assert amounts.price("price", "€0.125") == {"price": 0.125, "currency": "EUR"}


def test_open_ended_salaries_that_do_not_meet_are_two():
    least, most = Pay(40_000, None, "GBP", "year"), Pay(None, 30_000, "GBP", "year")
    assert least.contradicts(most)
    assert most.contradicts(least)
    assert not least.contradicts(most._replace(most=50_000))


def test_a_wordlike_code_needs_a_figure():
    assert (currency("TOP pay"), currency("TRY 900")) == (None, "TRY")


@pytest.mark.parametrize(
    ("text", "least", "most", "period"),
    [
        ("Rs 4,50,000 - 6,00,000 P.A.", 450_000, 600_000, "year"),
        ("6-9 Lacs PA", 600_000, 900_000, "year"),
        ("₹5L - ₹7.5L", 500_000, 750_000, None),
        ("₹80 lakh - 1.2 crore per annum", 8_000_000, 12_000_000, "year"),
        ("12 LPA", 1_200_000, 1_200_000, "year"),
        ("8千-1.2万/月", 8000, 12_000, "month"),
        ("15-25K·14薪", 15_000, 25_000, None),
        ("200元/天", 200, 200, "day"),
        ("月給25万5000円～", 255_000, None, "month"),
        ("年収400万円～600万円", 4_000_000, 6_000_000, "year"),
        ("時給1,200円", 1200, 1200, "hour"),
        ("연봉 3,500만원 이상", 35_000_000, None, "year"),
        ("10 - 15 triệu", 10_000_000, 15_000_000, None),
        ("Rp 5 jt - 7 jt per bulan", 5_000_000, 7_000_000, "month"),
        ("8-12 tys. zł brutto / mies.", 8000, 12_000, "month"),
        ("от 90 000 руб. в месяц", 90_000, None, "month"),
        ("до 120 тыс. ₽", None, 120_000, None),
        ("не более 50 000 ₽", None, 50_000, None),
        ("à partir de 38 k€ par an", 38_000, None, "year"),
        ("jusqu'à 2 500 € / mois", None, 2500, "month"),
        ("Entre 35K€ et 42K€ brut/an", 35_000, 42_000, "year"),
        ("12€50 de l'heure", 12.5, 12.5, "hour"),
        ("fino a 28.000 € annui", None, 28_000, "year"),
        ("A partir de R$ 3 mil por mês", 3000, None, "month"),
        ("vanaf € 3.100,- per maand", 3100, None, "month"),
        ("60-70 TEUR p.a.", 60_000, 70_000, "year"),
        ("45.000 TL ve üzeri", 45_000, None, None),
        ("$95,000+ a year", 95_000, None, "year"),
        ("52.000 €+", 52_000, None, None),
        ("Starting at $19/hr", 19, None, "hour"),
        ("$20/hr - $26/hr", 20, 26, "hour"),
        ("$18 an hour", 18, 18, "hour"),
        ("Salary: £31,000", 31_000, 31_000, None),
        ("£31,000 + annual bonus", 31_000, 31_000, None),
        ("£31,000, 25 days holiday", 31_000, 31_000, None),
        ("40 hours a week, £12.50 per hour", 12.5, 12.5, "hour"),
        ("£12.50 per hour, 37.5 hours per week", 12.5, 12.5, "hour"),
        ("£450 p/d", 450, 450, "day"),
        ("$2,000 bi-weekly", 2000, 2000, None),
        ("40 hours per week", None, None, None),
        ("Grade 7 - £30,000", None, None, None),
        ("£30,000 plus £2,000 allowance", None, None, None),
        ("vähemalt 2000 €", None, None, None),
        ("$70,000 or higher", 70_000, None, None),
        ("ab sofort, 3.000 €", 3000, 3000, None),
        ("$5,000 sign-on bonus", None, None, None),
        ("30zz", None, None, None),
        ("£30,000, day shift", 30_000, 30_000, None),
        ("€14 Mo-Fr", 14, 14, None),
        ("£12.50, annual leave included", 12.5, 12.5, None),
        ("$60,000 paid weekly", 60_000, 60_000, None),
        ("£500 per half day", 500, 500, None),
        ("30.000 Ft / óra", 30_000, 30_000, "hour"),
    ],
)
def test_salaries(text, least, most, period):
    fields = amounts.salary("pay", text)
    assert [fields.get(f"pay_{part}") for part in ("min", "max", "period")] == [least, most, period]


def test_a_range_is_read_in_any_format():
    rng = random.Random(1)
    for _ in range(300):
        least = rng.randrange(1000, 3_000_000)
        most, gap = least + rng.randrange(least), rng.choice(",. '")
        code, dash = rng.choice(["EUR", "PKR", "AED", "ZAR"]), rng.choice(["-", " – ", " to "])
        span = dash.join(f"{end:,}".replace(",", gap) for end in (least, most))
        text = rng.choice([f"{code} {span}", f"{span} {code}"]) + " per month"
        assert Pay.of(amounts.salary("pay", text), "pay") == (least, most, code, "month"), text


def test_no_text_breaks_a_reader():
    rng = random.Random(2)
    parts = [*"0159.,-+ €$k万٣²/", "000", "lakh", "from ", "EUR", " a year", "9" * 30]
    for _ in range(3000):
        text = "".join(rng.choices(parts, k=rng.randrange(1, 9)))
        least, most, *_ = Pay.of(amounts.salary("pay", text) | amounts.price("price", text), "pay")
        assert least is None or most is None or least <= most, text


@pytest.mark.parametrize(("rest", "period"), [(" per hour", "hour"), (" Day shift", None)])
def test_a_period_may_follow_in_another_element(rest, period):
    columns, cells = [Column(name="pay", type="salary")], {("text", ""): [f"£12{rest}"]}
    assert amounts.with_units({"pay": "£12"}, columns, cells).get("pay_period") == period


def test_a_heading_may_name_the_period():
    assert amounts.salary("pay", "$22", "Hourly rate")["pay_period"] == "hour"


@pytest.mark.parametrize(
    ("other", "contradicts"),
    [
        (Pay(4000, None, "USD", "month"), False),
        (Pay(48_000, 60_000, "$", None), False),
        (Pay(48_000, 60_000, "USD", "month"), True),
        (Pay(48_000, 60_000, "EUR", "year"), True),
        (Pay(47_000, 60_000, "USD", "year"), True),
    ],
)
def test_two_salaries_are_compared_in_one_currency_and_period(other, contradicts):
    assert Pay(48_000, 60_000, "USD", "year").contradicts(other) is contradicts


@pytest.mark.parametrize("text", ["0", "0.00", "-1"])
def test_a_salary_of_nothing_is_not_stated(text):
    assert amounts.salary("salary", text) == {}
