"""A form on its way through the pipelines."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from formhunter.forms import Form, is_token
from formhunter.page import Page
from formhunter.prequery.judge import Decision
from formhunter.recipes.learning import RecipeInput
from formhunter.results import ProbeSet

if TYPE_CHECKING:
    from formhunter.crawl.visit import Visit


@dataclass
class FormContext:
    """What the pipelines need and the feed must not hold, such as tokens and cookies."""

    page_id: str
    """Its key among `distinct_forms` of its page."""
    form: Form
    page: Page
    visit: "Visit"
    requests_before: int
    """The session's count when the page came: any later request may have spent its tokens."""
    is_rendered: bool = False
    """It is on the page only once scripts have run."""
    used_browser: bool = False
    decision: Decision | None = None
    probe_set: ProbeSet | None = None
    """Its probes and their answers, once it has been judged by them."""
    recipe_input: RecipeInput | None = None
    """What its recipe was learned from."""

    def secrets(self) -> set[str]:
        tokens = {control.value for control in self.form.controls if is_token(control)}
        return tokens | self.visit.session.cookie_values()
