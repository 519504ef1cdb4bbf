"""The first stage: may this form be submitted?"""

from itemadapter import ItemAdapter

from formhunter.common.redaction import public_action
from formhunter.crawl.form_context import FormContext
from formhunter.filling import field_meanings
from formhunter.filling.advice import advised
from formhunter.forms import target_of
from formhunter.page.threads import run_in_thread_if_large
from formhunter.pipelines.base import FormPipeline
from formhunter.prequery.describe import describe_fields


class PreQueryPipeline(FormPipeline):
    """Judges a form by its markup, and describes its fields."""

    async def process_form(self, item: ItemAdapter, context: FormContext) -> None:
        await run_in_thread_if_large([context.page], self._judge, item, context)

    def _judge(self, item: ItemAdapter, context: FormContext) -> None:
        form, decision = context.form, context.by_markup
        if self.spider.topic:
            decision = advised(form, decision, self.spider.topic)
        context.decision = decision
        is_search = decision.kind == "search"
        topic = self.spider.topics_for(context)[0] if is_search else None
        meanings = field_meanings(form, decision, topic) if topic else {}
        item["fields"] = describe_fields(form, meanings)
        item["evidence"] = {"prequery": {"kind": decision.kind, **decision.evidence}}
        if decision.searchable:
            method, action = target_of(form, decision.submitter)
            item.update(method=method, action=public_action(action))
        elif is_search:
            item["reason"] = decision.reason
        else:
            confidence = round(decision.confidence, 3)
            item.update(verdict="not_search", reason=decision.reason, confidence=confidence)
