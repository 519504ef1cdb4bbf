"""Sources described in a few words."""

from formhunter.catalog.model import SearchableSource
from formhunter.filling import Meaning
from formhunter.recipes import Recipe, RecipeField
from formhunter.recipes.model import FormRequest


def box(name, label="", **meaning):
    return RecipeField(name=name, type="text", label=label, meaning=Meaning(**meaning))


def select(name, label, options, **meaning):
    choices = [{"value": each.lower(), "label": each} for each in options.split(", ")]
    return RecipeField(
        name=name, type="select", label=label, options=choices, meaning=Meaning(**meaning)
    )


def source(name, *fields, shows=(), titles=(), topic=None):
    url = f"https://{name}.example/"
    recipe = Recipe(
        request=FormRequest(page_url=url, form_id=name, method="GET", action=url),
        fields=(box("q", "Search", kind="keyword"), *fields),
        query_field="q",
        layouts=(),
        samples=[
            {"values": {}, "words": "", "titles": titles, "filled": dict.fromkeys(shows, 1)},
        ],
    )
    return SearchableSource(name, f"{name}.example", topic, recipe)
