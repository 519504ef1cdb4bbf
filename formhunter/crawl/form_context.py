"""A form on its way through the pipelines, with the state of the visit that found it."""

from dataclasses import dataclass, field

from propcache import cached_property

from formhunter.crawl.seen_forms import SeenForms
from formhunter.crawl.site_list import Site, SiteReport
from formhunter.crawl.surface import SurfaceIndex
from formhunter.forms import Form, is_token
from formhunter.net.browser import is_available
from formhunter.net.failures import CrawlStoppedError
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.prequery.judge import Decision, judge_form
from formhunter.recipes.learning import RecipeInput
from formhunter.results import ProbeSet
from formhunter.results.model import Finding


@dataclass
class VisitState:
    """What is known so far of the site that is being visited. The pipelines read and add to it."""

    site: Site
    session: Session
    report: SiteReport
    forms: SeenForms
    surface: SurfaceIndex
    wants_browser: bool
    """False if the user forbids the browser, or the site's own search needs none."""
    has_own_search: bool = False
    """It has a source that is more than a site-wide box over records with few attributes."""
    may_have_sources: bool = True
    """False while the catalogue is known to have none of this site, so that it is not asked."""
    home: Page | None = None
    probed_forms: int = 0
    known_words: list[str] = field(default_factory=list)
    """Queries that have found records on this site before."""

    @property
    def is_past_probe_budget(self) -> bool:
        most = self.session.crawler.settings.getint("FORMHUNTER_MAX_PROBED_FORMS")
        return self.probed_forms >= most

    @property
    def may_use_browser(self) -> bool:
        return self.wants_browser and not self.report.reason and is_available(self.session.crawler)


@dataclass
class FormContext:
    """What the pipelines need and the feed must not hold, such as tokens and cookies."""

    page_id: str
    """Its key among `distinct_forms` of its page."""
    form: Form
    page: Page
    visit: VisitState
    requests_before: int
    """The session's count when the page came: any later request may have spent its tokens."""
    is_rendered: bool = False
    """It is on the page only once scripts have run."""
    used_browser: bool = False
    decision: Decision | None = None
    objection: Finding | None = None
    """The verdict of a trial as a like box, if that forbids sending it again."""
    probe_set: ProbeSet | None = None
    """Its probes and their answers, once it has been judged by them."""
    recipe_input: RecipeInput | None = None
    """What its recipe was learned from."""
    source_id: str | None = None
    """The ID that a search is stored under. After a redesign it is not the form's own."""
    stop: CrawlStoppedError | None = None
    """What cut its judging short, and so ends its visit."""

    @cached_property
    def by_markup(self) -> Decision:
        """What the classifier makes of the form. `decision` adds the topic's advice."""
        return judge_form(self.form, self.visit.session.classifier)

    def secrets(self) -> set[str]:
        tokens = {control.value for control in self.form.controls if is_token(control)}
        return tokens | self.visit.session.cookie_values()
