"""What a source has been shown to do with the fields of its form."""

from formhunter.recipes.parts import Part


class Filter(Part):
    """What test queries showed about one way to ask for an attribute."""

    field: str
