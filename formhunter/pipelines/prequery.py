"""The first stage: may this form be submitted?"""

from itemadapter import ItemAdapter

from formhunter.crawling.sighting import Sighting
from formhunter.describe import describe_fields
from formhunter.filling import field_meanings
from formhunter.forms import public_action, target_of
from formhunter.pipelines.base import FormPipeline
from formhunter.prequery import judge_form
from formhunter.topics.advice import advised


class PreQueryPipeline(FormPipeline):
    async def process_form(self, item: ItemAdapter, sighting: Sighting) -> None:
        form = sighting.form
        decision = judge_form(form, self.spider.classifier)
        if self.spider.topic:
            decision = advised(form, decision, self.spider.topic)
        sighting.decision = decision
        is_search = decision.kind == "search"
        topic = self.spider.topics_for(sighting)[0] if is_search else None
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
