"""The attributes of one or a few records whose page names no topic."""

import json
from string import Template

import pytest

from formhunter.page import Page
from formhunter.results.attributes import annotate
from formhunter.results.records import find_records
from formhunter.topics import bundled_topics

NAMES = ("title", "author", "year", "price", "publisher", "company", "location", "region", "other")
RECORDS = [
    dict(zip(NAMES, values, strict=True))
    for values in (
        (
            "River days",
            "Maria Holt",
            1998,
            12.5,
            "Faber",
            "Zentiva",
            "Leeds",
            "England",
            "Tom Berg",
        ),
        ("A river runs", "Peter Lund", 2004, 8.99, "Virago", "Kolumo", "Austin", "Texas", "Eva Ek"),
        ("The river", "Anna Roth", 2011, 20.25, "Granta", "Bravida", "Kassel", "Hessen", "Jo Ames"),
    )
]
READ = ("author", "year", "price", "company", "location")
PLACE = {"location": "$location, $region"}
# A JSON object's members or HTML, the attributes that it plainly has, and any that differ.
LAYOUTS = [
    ('"author": "$author"', "author"),
    ('"author": "$author", "year": $year', "author year"),
    ('"creator": ["$author"], "date": "$year"', "author year"),
    ('"author_name": ["$author"], "first_publish_year": $year', "author year"),
    ('"authors": [{"name": "$author", "birth_year": 1950}]', "author"),
    ('"info": {"authors": ["$author"], "publishedDate": "$year-03-01"}', "author year"),
    ('"nonPresenterAuthors": [{"name": "$author"}], "year": "$year"', "author year"),
    ('"author": [{"given": "Maria", "family": "Holt"}], "issued": {"date-parts": [[$year, 3]]}',
     "year", {"author": "Maria Holt"}),
    ('"authorships": [{"author": {"display_name": "$author"}}], "publication_year": $year',
     "author year"),
    ('"dc_creator_sm": ["$author"], "dc_date_issued_s": "$year"', "author year"),
    ('"authors": ["$author"], "datetime": "$year-11-17T00:00:00.000+09:00", "price": 99, '
     '"sale_price": $price, "publisher": "$publisher"', "author year price"),
    ('"author": "$author", "pubdate": "${year}0301", "isbn": "9780141439518"', "author year"),
    ('"author": "$author", "salesDate": "$year年03月", "itemPrice": $price', "author year price"),
    ('"byline": "$author", "pubYear": $year', "author year"),
    ('"mainAuthor": "$author", "seriesName": "Red Moon", "editionYear": $year', "author year"),
    ('"abstract": "$author / $publisher Press / $year-6 / $price USD"', "author year price"),
    ('"summary": "by $author"', "author"),
    ('"price_range": {"minimum_price": {"regular_price": {"value": 99, "currency": "EUR"}, '
     '"final_price": {"value": $price, "currency": "EUR"}, "discount": {"amount_off": 3}}}',
     "price"),
    ('"price_range": {"minimum_price": {"final_price": {"value": $price}}}', "price"),
    ('"priceRange": {"minVariantPrice": {"amount": "$price", "currencyCode": "USD"}, '
     '"maxVariantPrice": {"amount": "99.0", "currencyCode": "USD"}}', "price"),
    ('"saleInfo": {"listPrice": {"amount": 99, "currencyCode": "EUR"}, '
     '"retailPrice": {"amount": $price, "currencyCode": "EUR"}}', "price"),
    ('"variants": [{"id": 4, "compare_at_price": "99.00", "price": "$price"}]', "price"),
    ('"items": [{"sellers": [{"offer": {"Price": $price, "ListPrice": 99}}]}]', "price"),
    ('"pricing": {"was": 99, "now": $price}', "price"),
    ('"price": {"regular": 99, "discounted": $price}', "price"),
    ('"price": 99, "discountedPrice": $price', "price"),
    ('"shipping": {"price": 3.5}, "offer": {"price": $price}', "price"),
    ('"prices": [{"type": "list", "value": 99}, {"type": "sale", "value": $price}]', "price"),
    ('"salePrice": 0, "listPrice": $price', "price"),
    ('"price_with_vat": $price, "price_without_vat": 3', "price"),
    ('"auteur": "$author", "prix_ttc": $price, "date_parution": "02/03/$year"',
     "author price year"),
    ('"author_facet": ["$author"], "publishDateSort": "$year"', "author year"),
    ('"company": {"name": "$company", "location": "Paris"}, "city": "$location"',
     "company location"),
    ('"facts": [{"type": "experience", "label": "2 years"}, {"type": "location", "label": '
     '"$location"}]', "location"),
    ('"company": "$company"', "company"),
    ('"location": "$location"', "location"),
    ('"company": {"display_name": "$company"}, "location": {"area": ["UK", "$region", '
     '"$location"], "display_name": "$location, $region"}', "company", PLACE),
    ('"employer": {"id": "4", "name": "$company"}, "area": {"id": "1", "name": "$location"}',
     "company location"),
    ('"categories": {"team": "Growth", "location": "$location"}', "location"),
    ('"locationsText": "$location", "postedOn": "Posted Today"', "location"),
    ('"company_name": "$company", "candidate_required_location": "$location"', "company location"),
    ('"arbeitgeber": "$company", "arbeitsort": {"plz": "34117", "ort": "$location"}',
     "company location"),
    ('"employer": {"name": "$company"}, "workplace_address": {"municipality": "$location"}',
     "company location"),
    ('"OrganizationName": "$company", "DepartmentName": "Finance", '
     '"PositionLocationDisplay": "$location, $region"', "company", PLACE),
    ('"advertiser": {"id": "4", "description": "$company"}, "locations": [{"label": "$location"}], '
     '"workType": "Full time"', "company location"),
    ('"companyName": "$company", "jobGeo": "$location"', "company location"),
    ('"subtitle": "$company Ltd · $location"', "location", {"company": "$company Ltd"}),
    ('"department": "Engineering", "office": "$location"', "location"),
    ('"department": "Engineering", "city": "$location"', "location"),
    ('"series": "Harbour Mysteries", "year": $year', "year"),
    ("$link<p>by $author</p>", "author"),
    ("$link<p>$author</p><p>$publisher, $year</p>", "author year"),
    ("$link<p>$author</p><p>$price €</p><p>Paperback</p>", "author price"),
    ("$link<p class='author'>$author</p>", "author"),
    ("$link<dl><dt>Author</dt><dd>$author</dd><dd>$other</dd><dt>Year</dt><dd>$year</dd></dl>",
     "year", {"author": "$author; $other"}),
    ("$link<p><a href='/series/$year'>Martin Beck</a></p><p>Year: $year</p>", "year"),
    ("$link<p><a href='/series/$year'>Martin Beck</a></p><p><a href='/author/1'>$author</a></p>",
     "author"),
    ("<p><a href='javascript:look()'>Look Inside</a></p>$link<p>$author (Author)</p>", "author"),
    ("$link<p>$author</p><p>$price €</p><p class='ebook_price'>E-book: 3.99 €</p>",
     "author price"),
    ("$link<p>$company, $location</p><p>Full-time</p>", "company location"),
    ("$link<p>$company GmbH, $location</p>", "location", {"company": "$company GmbH"}),
    ("$link<p>$company Foods, Inc., $location, $region</p>", "",
     PLACE | {"company": "$company Foods, Inc."}),
    ("$link<p>$company - $location</p><p>Part time</p>", "company location"),
    # With no sign of jobs, a bare name may be a hotel's, and a person a film's director.
    ("$link<p>$company</p><p>$location</p>", "location"),
    ("$link<p>$other</p><p>94 min</p>", ""),
    ("$link<p>normal</p><p>March 1, $year</p>", "year"),
    ("$link<p>Written by $author and first printed in $year. Light wear.</p>", "author"),
    ("$link<dl><dt>Author</dt><dd><span>$author</span><span>$other</span></dd></dl>", "",
     {"author": "$author; $other"}),
    ("$link<p>Sale $$$price</p>", "price"),
    ("$link<p>$author</p><p>Paperback<span>English, Large print</span></p>", "author"),
    ("$link<p class='author'>$author</p><p class='price'>$year,-</p>", "author",
     {"price": "$year.0"}),
    ("$link<p class='author'>$author</p><p>99 € → $price €</p>", "author price"),
    ("$link<p>$company</p><p>$location, $region</p><p>Full-time</p>", "company", PLACE),
    ("$link<p>Customer Success</p><p>$location</p>", "location"),
    ("$link<p><a href='/teams/$year'>Platform</a></p><p>$location</p>", "location"),
    ("$link<p class='company'>$company</p>", "company"),
]  # fmt: skip


def answer(layout, records):
    if layout.startswith('"'):
        own = '{"title": "$title", "url": "/r/$year", ' + layout + "}"
        items = [json.loads(Template(own).substitute(each)) for each in records]
        return json.dumps({"total": len(items), "results": items})
    own = layout.replace("$link", "<h3><a href='/r/$year'>$title</a></h3>")
    rows = "".join(f"<li>{Template(own).substitute(each)}</li>" for each in records)
    return f"<html><p>{len(records)} results for river</p><ul class='results'>{rows}</ul></html>"


def fields_in(text):
    page = Page("https://a.example/s?q=river", text)
    return [each.fields for each in annotate(page, find_records(page, "river"), bundled_topics())]


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("case", LAYOUTS, ids=lambda case: case[0][:60])
def test_plain_attributes_get_their_names_and_no_others_do(case, size):
    layout, names, *differing = case
    wanted = {name: f"${name}" for name in names.split()} | dict(*differing)
    assert [
        {name: str(fields[name]) for name in READ if name in fields}
        for fields in fields_in(answer(layout, RECORDS[:size]))
    ] == [
        {name: Template(value).substitute(each) for name, value in wanted.items()}
        for each in RECORDS[:size]
    ]


def test_a_label_in_one_records_text_does_not_displace_the_column():
    records = [each | {"year": n} for n, each in enumerate(RECORDS * 2)]
    text = answer("<p class='company'>$company</p>$link<p>$location</p><p>Full-time</p>", records)
    text = text.replace("</li>", "<p>Employer: The Parent Group Ltd</p></li>", 1)
    assert [each["company"] for each in fields_in(text)] == [each["company"] for each in records]


def test_a_year_is_not_repeated_as_text():
    (fields,) = fields_in(answer('"year": "$year", "issued": "$year"', RECORDS[:1]))
    assert (fields["year"], "year_text" in fields) == (1998, False)
