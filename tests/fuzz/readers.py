"""Each parser, driven as far as a crawl drives it. Only LimitError may come out."""

import json
from contextlib import suppress

from pydantic import ValidationError

from formhunter.crawl.frontier import Frontier
from formhunter.filling import QueryPlan, site_words
from formhunter.filling.probes import Query
from formhunter.forms import build_submission, read_forms
from formhunter.forms.declared import description_links, read_description, search_actions
from formhunter.page import Page
from formhunter.prequery import judge_form
from formhunter.prequery.page_forms import distinct_forms
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.learning import RecipeInput, learn_recipe
from formhunter.recipes.requests import learn_request
from formhunter.recipes.result_page import read_result_page
from formhunter.results import ProbeSet, judge_probes, read_probe, wall_of
from formhunter.results.attributes import annotate
from formhunter.results.model import Answer
from formhunter.results.probe_set import compare
from formhunter.results.records import find_records, markup_page
from formhunter.topics import bundled_topics
from tests.sites import search_form

SITE = "books.example"
URL = f"https://{SITE}/search?q=history"
TOPICS = bundled_topics()
BOOK = next(topic for topic in TOPICS if topic.name == "Book")


def forms(text):
    page = Page(URL, text)
    description_links(page)
    for form in (*distinct_forms(SITE, page, "combined").values(), *search_actions(page)):
        _fill(form)


def description(text):
    for form in read_description(Page(URL, text), URL).forms:
        _fill(form)


def _fill(form):
    decision, tried = judge_form(form), []
    plan = QueryPlan(form, decision, BOOK)
    while query := plan.next(tried, ["garden"]):
        build_submission(form, query.values, decision.submitter)
        tried.append((query, len(tried)))


def links(text):
    Frontier(SITE, BOOK, 3).add_links(Page(URL, text), 0)


def records(text):
    answer = Answer(Page(URL, text), "history")
    wall_of(answer)
    site_words([answer.page.visible_text])
    read_probe(answer, (), TOPICS)


def attributes(text):
    page = Page(URL, text)
    annotated = annotate(markup_page(page), find_records(page, "history"), TOPICS)
    json.dumps([dict(record.fields) for record in annotated], allow_nan=False)


def recipe(text):
    """Judge a form by this answer and a variant of it, learn its recipe and read by that."""
    home = Page(f"https://{SITE}/", search_form())
    (form,) = read_forms(home)
    decision = judge_form(form)
    texts = {"history": text, "garden": text.replace("history", "garden").replace("e ", "es ")}
    answers = [Answer(Page(URL.replace("history", q), each), q) for q, each in texts.items()]
    probe_set = ProbeSet(
        home, [], compare([read_probe(each, (), TOPICS) for each in answers], TOPICS), TOPICS
    )
    judge_probes(probe_set)
    if not probe_set.fruitful:
        return None
    request = learn_request("0123456789ab", form, decision.submitter, "never", ())
    queries = [Query({"q": words}, words, "q") for words in texts]
    with suppress(ValidationError):  # a crawl takes it for a failed check
        learned, _ = learn_recipe(RecipeInput(form, decision, request, probe_set, queries, BOOK))
        if learned:
            read_by_recipe(Recipe.from_json(learned.to_json()), text)
        return learned


def read_by_recipe(learned, text):
    with suppress(StaleRecipeError):
        read_result_page(learned, Answer(Page(URL, text), "history"))


PAGE_READERS = (forms, links, records, attributes, recipe)
