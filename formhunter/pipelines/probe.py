"""The second stage: what does this search form answer?"""

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from formhunter.crawling.probing import Prober
from formhunter.crawling.sighting import Sighting
from formhunter.net.failures import CrawlStoppedError
from formhunter.pipelines.base import FormPipeline


class ProbePipeline(FormPipeline):
    async def process_form(self, item: ItemAdapter, sighting: Sighting) -> None:
        spider, decision = self.spider, sighting.decision
        if not (decision and decision.searchable and spider.arguments.probe):
            return
        if sighting.visit.probed_forms >= spider.settings.getint("FORMHUNTER_MAX_PROBED_FORMS"):
            item["reason"] = "probe_budget"
            return
        sighting.visit.probed_forms += 1
        topics = spider.topics_for(sighting)
        prober = Prober(sighting, decision, topics, spider.classifier)
        try:
            finding = await prober.run()
            evidence = {**item["evidence"], **finding.evidence}
            if finding.verdict == "deep_web":
                recipe, evidence["recipe"] = await prober.learn(finding)
                item["recipe"] = recipe.to_json() if recipe else None
        except CrawlStoppedError:
            raise DropItem("the crawl stopped during its probes", log_level="DEBUG") from None
        wanted = spider.topic
        item.update(
            verdict=finding.verdict,
            reason=finding.reason,
            confidence=round(finding.confidence, 3),
            topic=finding.topic,
            on_topic=finding.topic is not None and (wanted is None or finding.topic == wanted.name),
            evidence=evidence,
        )
