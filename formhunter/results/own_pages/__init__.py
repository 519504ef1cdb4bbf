"""Reading a record's own page, alone or by the template that a site's pages share."""

from formhunter.results.own_pages.learning import learn_template, still_fits
from formhunter.results.own_pages.reading import read_record_page
from formhunter.results.own_pages.template import Template

__all__ = ["Template", "learn_template", "read_record_page", "still_fits"]
