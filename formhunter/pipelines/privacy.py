"""The last check that no session's secret reaches the feed, whatever a site calls it."""

from itemadapter import ItemAdapter

from formhunter.common.redaction import conceal
from formhunter.crawl.form_context import FormContext
from formhunter.pipelines.base import FormPipeline

_KEYS_WITH_SITE_TEXT = ("page_url", "action", "fields", "evidence", "recipe")


class PrivacyPipeline(FormPipeline):
    """Blanks the session's cookies and tokens in an item. No later stage may add a site's text."""

    async def process_form(self, item: ItemAdapter, context: FormContext) -> None:
        secrets = context.secrets()
        item.update(conceal({key: item[key] for key in _KEYS_WITH_SITE_TEXT}, secrets))
