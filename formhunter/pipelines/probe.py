"""The second stage: what does this search form answer?"""

import asyncio
from dataclasses import replace

from itemadapter import ItemAdapter

from formhunter.catalog.model import CORRECTED, VerdictEntry
from formhunter.crawl.browser_prober import BrowserProber, may_page_by_script
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.naming import about_source
from formhunter.crawl.prober import Prober
from formhunter.demo.hosting import is_practice_site
from formhunter.page.threads import run_in_thread_if_large
from formhunter.pipelines.base import FormPipeline
from formhunter.prequery import Decision
from formhunter.prequery.scripted import handling_of, may_be_scripted
from formhunter.recipes import Recipe
from formhunter.results.model import Finding
from formhunter.results.reasons import NOTHING_MATCHED, Reason
from formhunter.results.verdict import unverified


class ProbePipeline(FormPipeline):
    """Probes a search form for its verdict, and learns the recipe of a source."""

    async def process_form(self, item: ItemAdapter, context: FormContext) -> None:
        spider, decision = self.spider, context.decision
        if not (decision and decision.kind == "search" and spider.arguments.probe):
            return
        given = await spider.verdict_given(item)
        if given not in (None, "deep_web"):
            item.update(verdict=given, reason=CORRECTED, confidence=1.0)
            return
        is_plain = decision.searchable and not context.is_rendered
        if not is_plain and not self._browser_prober(context):
            item["reason"] = "needs_browser" if decision.searchable else decision.reason
            return
        if context.visit.is_past_probe_budget:
            item["reason"] = "probe_budget"
            return
        if forbidding := await self._forbidding_entry(item["id"]):
            evidence = {
                **item["evidence"],
                "first_probe": f"sent once, on {forbidding.time:%Y-%m-%d}",
            }
            item.update(
                verdict=forbidding.verdict,
                reason=forbidding.reason,
                confidence=forbidding.confidence,
            )
            item["evidence"] = evidence
            return
        context.visit.probed_forms += 1
        prober, finding = await self._probe(context, decision if is_plain else None)
        finding, recipe = await self._learn(prober, finding, context, is_wanted=bool(given))
        evidence = {**item["evidence"], **finding.evidence}
        if context.used_browser:
            evidence["browser"] = True
        if finding.verdict == "deep_web":
            about = await run_in_thread_if_large([context.page], about_source, context, recipe)
            evidence["source"] = about
            about["is_practice"] = is_practice_site(context.page.url, about.get("name"))
        wanted = spider.topic
        item.update(
            verdict=finding.verdict,
            reason=finding.reason,
            confidence=round(finding.confidence, 3),
            topic=finding.topic,
            on_topic=finding.topic is not None and (wanted is None or finding.topic == wanted.name),
            evidence=evidence,
            recipe=recipe.to_json() if recipe else None,
        )

    async def _learn(
        self, prober: Prober | None, finding: Finding, context: FormContext, *, is_wanted: bool
    ) -> tuple[Finding, Recipe | None]:
        """A source's recipe, and its finding with that recipe's check.

        A form that `is_wanted` by the user becomes a source if a recipe can be learned for it.
        """
        as_source = prober.overruled(finding) if prober and is_wanted else finding
        if prober is None or as_source.verdict != "deep_web":
            return finding, None
        recipe, check = await prober.learn(as_source)
        if may_page_by_script(recipe, context) and (other := self._browser_prober(context)):
            recipe, check = await other.paged_recipe(as_source) or (recipe, check)
        finding = as_source if recipe else finding
        return replace(finding, evidence={**finding.evidence, "recipe": check}), recipe

    async def _forbidding_entry(self, form_id: str) -> VerdictEntry | None:
        spider = self.spider
        if not spider.reads_catalog or spider.arguments.retest:
            return None
        return await asyncio.to_thread(spider.catalog.forbidding_entry, form_id)

    async def _probe(
        self, context: FormContext, plain: Decision | None
    ) -> tuple[Prober | None, Finding]:
        """Plain requests first, if the form can be sent so; then a browser, if they show a need."""
        if context.objection:
            return None, context.objection
        finding = unverified("needs_browser")
        topics = self.spider.topics_for(context)
        catalog = self.spider.catalog if self.spider.reads_catalog else None
        prober = Prober(context, plain, topics, catalog) if plain else None
        if prober:
            finding = await prober.run()
            if prober.is_left_to_script():
                finding = replace(unverified("needs_browser"), evidence=finding.evidence)
            is_doubtful = finding.reason in NOTHING_MATCHED and may_be_scripted(
                context.form, context.page
            )
            is_doubtful &= finding.reason != "query_rejected" or prober.is_get()
            if finding.reason != "needs_browser" and not is_doubtful:
                return prober, finding
        if in_browser := self._browser_prober(context):
            second = await in_browser.run()
            if (
                finding.reason == "needs_browser"
                or second.verdict != "unverified"
                or second.reason == Reason.UNEXPECTED_ANSWER
            ):
                context.used_browser = True
                return in_browser, second
        return prober, finding

    def _browser_prober(self, context: FormContext) -> BrowserProber | None:
        spider = self.spider
        handling = handling_of(context.form, spider.classifier)
        if handling is None or not context.visit.may_use_browser:
            return None
        return BrowserProber(context, handling, spider.topics_for(context))
