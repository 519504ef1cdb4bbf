import pytest

from formhunter.recipes.learning import answers_queries
from formhunter.recipes.model import Recipe, Sample
from tests.recipes.stored import version_1

MENU, PAGER = ("Home", "About us"), ("« Previous", "Next page")


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        ([("salt", MENU, 0), ("marsh", MENU, 0)], False),
        ([("salt", ("Our library",), 1), ("marsh", ("Our library",), 1)], False),
        ([("salt", PAGER, 0), ("marsh", ("The Salt Marsh",), 1)], False),
        ([("salt", ("The Salt Marsh",), 1), ("marsh", ("The Salt Marsh",), 1)], True),
        ([("salt", ("Tides",), 0), ("marsh", ("Herons",), 0)], True),
        ([("crichton", ("Next",), 0)], True),
    ],
)
def test_samples_must_answer_their_queries(samples, expected):
    kept = tuple(
        Sample(values={"q": words}, words=words, total=None, titles=titles, matching=matching)
        for words, titles, matching in samples
    )
    recipe = Recipe.from_json(version_1()).model_copy(update={"samples": kept})
    assert answers_queries(recipe) is expected
