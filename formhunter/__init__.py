"""Find the web forms that front real databases, and prove it by querying them."""

__version__ = "0.1.0"
