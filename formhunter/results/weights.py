"""The weight of every feature that tells a database's records from a site's own pages.

A feature has a strength, at most 1, and a score is the sum of strength times weight. A score
above 0 means a database. The names of the first two groups appear in a verdict's evidence, under
`signals`; the last two of them appear as `surface`.
"""

from collections.abc import Mapping

WEIGHTS = {
    # Of a result page. The strength is mostly the share of its records that have the feature.
    "typed_attributes": 3.0,  # a price, an ISBN, a bare year, or a column such as "Company"
    "named_attributes": 3.0,  # class names such as `company` and `location` mark two values
    "offers": 1.5,  # wording such as "add to cart" or "on loan"
    "citations": 1.5,  # a year as a citation gives it: "Faber, 1998"; or COinS or the like
    "labels": 1.5,  # recurring labels, other than those of any page (rule 3)
    "table": 2.0,  # columns, other than those of any page (rule 4)
    "controls": 1.0,  # a button or an input in every record (rule 2)
    "images": 0.3,  # an image in every record (rule 2)
    "terse": 1.2,  # text besides the title, none of it prose
    "record_names": 1.2,  # an address or a class with a word such as "product"
    "identifiers": 2.0,  # shown under the number in its address: "#178"
    "states": 1.2,  # a badge such as "open" or "resolved"
    "counted_things": 2.5,  # the line above them counts jobs, books or products
    "structured_data": 2.0,  # the page declares things such as products; -1 for articles
    "prose": -0.8,  # a running sentence
    "excerpts": -1.2,  # a passage that is cut with "…"
    "shown_addresses": -2.5,  # an address spelled out, as search engines do
    "page_sizes": -2.5,  # a size such as "12 KB" or "815 words"
    "bylines": -1.5,  # wording such as "posted by" or "read more"
    "page_names": -1.5,  # a dated address, or one with a word such as "blog"
    "publishing_software": -2.0,  # the page's generator is a wiki, a blog or a forum
    # Of the form. A small crawl sees few of a site's addresses, and shops link to their
    # products too, so rule 5 weighs little.
    "form_fields": 1.0,  # it asks for a price, a place or the like
    "off_surface": 0.2,  # most records cannot be reached without the form (rule 5)
    "on_surface": -0.5,  # at least half of them can (rule 5)
    # Of a record page. Their sum appears as `record_pages`, or `own_page` after a redirect.
    "page_structured_data": 2.0,  # it declares a thing such as a product; -1 for an article
    "page_labels": 1.0,  # labelled values; three give the full strength
    "page_price": 1.0,  # a price or an ISBN outside its prose
    "page_offers": 1.0,  # wording such as "add to cart" outside its prose
    "page_byline": -1.5,  # wording such as "posted by", on a page with few labels
    "page_software": -3.0,  # its generator is a wiki, a blog or a forum
    "page_only_prose": -2.0,  # prose, and no label, price or offer
    "page_long_prose": -1.0,  # much prose beside its labels, price or offer
}


def weigh(strengths: Mapping[str, float]) -> dict[str, float]:
    """What each feature adds to the score. Those that add nothing are left out."""
    parts = {name: round(WEIGHTS[name] * strength, 2) for name, strength in strengths.items()}
    return {name: part for name, part in parts.items() if part}
