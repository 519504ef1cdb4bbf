"""Reading one stored form's page again, to learn its recipe."""

from dataclasses import asdict

from formhunter.catalog import StoredForm
from formhunter.common.errors import InputError
from formhunter.crawl.causes import cause_of
from formhunter.crawl.context import CrawlContext
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.seed_files import Seed
from formhunter.crawl.site_list import Site
from formhunter.crawl.visit import Visit
from formhunter.items import FormItem
from formhunter.net.session import Session


class FormVisit(Visit):
    """Reads a form's page, and passes that form alone through the pipelines."""

    def __init__(
        self, crawl: CrawlContext, session: Session, form: StoredForm, own_id: str
    ) -> None:
        """`own_id` is the form's ID on its site today."""
        super().__init__(crawl, Site(form.site, (Seed(form.page_url, scheme_given=True),)), session)
        self._form, self._own_id = form, own_id
        self._state.forms.expected.add(own_id)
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
        return cause_of(asdict(item))
