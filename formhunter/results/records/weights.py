"""The weights by which a page's region, titles, total and next page are chosen."""

from dataclasses import dataclass


@dataclass(slots=True)
class Weights:
    """One weight for each feature. A weight of 0 switches its feature off.

    The values were set by trial on saved pages. `tools/fit_region_weights.py` tests whether
    fitted ones would do better on other sites.
    """

    # Exponents. A region's score is multiplied by `feature ** weight`.
    content: float = 0.8  # the number of records, times their length
    like_markup: float = 1.5  # the share of tags that neighbouring records have in common
    like_size: float = 0.5  # how near the middle record's length is to the longest's
    title_long_enough: float = 0.7  # the titles' length, up to that of a few words
    title_short_enough: float = 1.0  # falls as the titles grow into paragraphs

    # Factors. A region's score is multiplied by `1 + weight * feature`, for a feature from 0 to 1.
    # Where the region stands:
    in_results: float = 0.6  # in an element that is named for results
    in_furniture: float = -0.8  # in a menu, a sidebar or a promotion
    results_in_furniture: float = -0.5  # named for results, in what is only named for furniture
    suggested: float = -0.6  # under a heading such as "You may also like"
    declared: float = 1.0  # its titles are those of the page's schema.org list
    # What its records show:
    record_matches: float = 2.0  # a word of the query
    title_matches: float = 0.5  # a word of the query, in the title
    inert: float = -0.6  # neither a link nor the query
    section: float = -0.8  # only an unlinked heading over a list of links
    facet: float = -0.8  # only a label with a count or a tick box
    menu: float = -0.7  # only short links, without the query
    # How they compare with the form's responses to other queries:
    compared: float = 1.0  # there are such responses, so what is new here is an answer
    template: float = -0.975  # the records are in those responses too
    matching_template: float = 0.5  # is added to `template` if all are, but they show the query
    # How their number compares with the stated total:
    few_as_stated: float = 7.0  # the same, and under four
    many_as_stated: float = 0.5  # the same, and four or more
    more_than_stated: float = -0.7  # over twice as many
    as_shown: float = 0.5  # the same as in the stated range, such as "21 - 40"
    lone_of_many: float = -0.5  # one, where more are stated
    after_count: float = 3.0  # how closely they follow it; less if they lack the query
    # How the titles are worded:
    same_wording: float = -0.9  # they repeat, as a button's label does
    numbered_wording: float = -0.55  # they differ only in figures, as the volumes of a series do
    action: float = -0.8  # all are such as "Read more"
    address: float = -0.7  # a web address
    label: float = -0.8  # a label that ends in a colon
    authors: float = -0.9  # names such as "Kang GH, Lee S"
    question: float = -0.7  # a question that is no link, as in a list of frequent ones
    several_lines: float = -0.4  # more than one line
    # How a title is marked up:
    no_link: float = -0.6  # it is not a link, and does not wrap one
    link_elsewhere: float = -0.5  # it links to a company, an author, or a search for its own words
    wraps_link: float = -0.1  # it wraps a link, which is the better title
    heading: float = 0.6  # as a heading
    bold: float = 0.25  # as bold or large text, or a defined term
    named_title: float = 0.5  # its class or ID says "title"
    named_detail: float = -0.4  # its class or ID says "author", "price" or the like
    labelled: float = 4.0  # it follows a label such as "Title:"
    outranked: float = -0.6  # each record has another part that is marked more like a title
    holds_more: float = -0.5  # it holds a heading, a named part or several links
    pictured: float = 0.3  # a picture or a "Details" link has the same address
    late: float = -0.5  # how far into the record it starts
    # The heading of the titles' column, in a table:
    other_column: float = 0.2  # any heading but those below
    name_in_column: float = 1.0  # such as "Product code"
    name_column: float = 1.5  # such as "Product"
    title_in_column: float = 3.0  # such as "Series title"
    title_column: float = 4.0  # such as "Title"

    # Terms. `weight * feature` is added to the weight of a count's wording (see `hit_count`).
    count_echoes_query: float = 1.0  # the count's line shows a word of the query
    count_distance: float = -1.0  # how far the count is from the records

    # Ranks. Of the links that may lead to the next page, the one with the highest is taken.
    next_rel: float = 6.0  # it has rel="next"
    next_wording: float = 5.0  # its text or label says "Next"
    next_in_head: float = 4.0  # it is a <link rel="next">
    next_number: float = 3.0  # it shows the number after the current page's
    next_name: float = 2.5  # its class, ID or picture is named "next"
    next_arrow: float = 2.0  # it shows an arrow; a double arrow counts for less
    next_parameter: float = 0.5  # its address has the next page number or offset


WEIGHTS = Weights()


def factor(weight: float, feature: float = 1) -> float:
    """What a feature multiplies a score by. It is 1 if the feature is absent."""
    return 1 + weight * feature
