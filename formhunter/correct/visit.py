"""Reading one stored form's page again, to learn its recipe."""

from formhunter.catalog import StoredForm
from formhunter.common.errors import InputError
from formhunter.crawl.context import CrawlContext
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.seed_files import Seed
from formhunter.crawl.site_list import Site
from formhunter.crawl.visit import Visit
from formhunter.items import FormItem
from formhunter.net.session import Session
from formhunter.results.reasons import Reason

_CAUSES: dict[str, str] = {
    "no_sign_of_search": "nothing in it shows that it is a search, so it is not sent",
    "needs_browser": "only a script can send it, and no browser could",
    Reason.IGNORES_QUERY: "it gives the same answer whatever is asked",
    Reason.NO_RESULTS: "no query found records; `formhunter add` takes an address that has some",
    Reason.ACKNOWLEDGED: "its first answer said that something was done, so it is not sent again",
    Reason.UNEXPECTED_ANSWER: "its first answer was no search's, so it is not sent again",
    **dict.fromkeys(
        ("rules", "classifier", "non_query_word"), "it does not look enough like a search to send"
    ),
}


class FormVisit(Visit):
    """Reads a form's page, and passes that form alone through the pipelines."""

    def __init__(
        self, crawl: CrawlContext, session: Session, form: StoredForm, own_id: str
    ) -> None:
        """`own_id` is the form's ID on its site today."""
        super().__init__(crawl, Site(form.site, (Seed(form.page_url, scheme_given=True),)), session)
        self._form, self._own_id = form, own_id
        self._item: FormItem | None = None

    async def source_id(self) -> str:
        """The ID under which the form is now stored with a recipe. Raises InputError."""
        await self.run()
        if self._item and self._item.recipe:
            return self._item.id
        raise InputError(f"{self._form.id} cannot become a source: {self._cause()}")

    async def _emit(self, identifier: str, context: FormContext) -> FormItem:
        if identifier != self._own_id:
            return FormItem(identifier, self.site.name, "", "", "")
        self._item = await super()._emit(identifier, context)
        return self._item

    def _cause(self) -> str:
        if (item := self._item) is None:
            return self.report.detail or f"it is no longer on {self._form.page_url}"
        if item.reason == "safety_gate":
            gate = item.evidence["prequery"]["gate"]
            return f"the safety gate refuses it, as it may change something ({gate['cause']})"
        if "recipe" in item.evidence:
            return "no recipe reads all its answers alike"
        cause = item.evidence.get("failure") or _CAUSES.get(item.reason, "its probes failed")
        return f"{cause} ({item.reason})"
