"""A decoded page: its tree, visible text, structured data and links."""

from formhunter.page.document import Page, xml_root

__all__ = ["Page", "xml_root"]
