"""A decoded page: its tree, its visible text and its links."""

from formhunter.page.document import Page, xml_root

__all__ = ["Page", "xml_root"]
