"""The spiders, which check their arguments and start the work of the other packages."""
