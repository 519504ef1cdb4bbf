"""The links from a page to other sites, and a model that learns which of them lead to sources."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from math import exp, log1p
from urllib.parse import unquote_plus, urlsplit

from lxml.html import HtmlElement

from formhunter.common.text import name_words, squash, text_key, words
from formhunter.common.urls import site_of
from formhunter.crawl.discovery.senses import Senses, senses_of, words_but_verbs
from formhunter.crawl.link_rating import rate
from formhunter.page import Page
from formhunter.page.links import Link, caption_of, link_of, link_targets
from formhunter.prequery.gate.links import LinkEvidence, check_link
from formhunter.topics import Topic
from formhunter.topics.relevance import thesaurus_of

Features = Mapping[str, float]

_MAX_TEXT = 30_000
_AROUND = 200
_MAX_WORD_FEATURES = 6
_SHOWN = "//text()[not(parent::script or parent::style)] | //@placeholder | //@alt"
_DESCRIPTION = "//meta[@name='description']/@content"
_HEADINGS = ("h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary")
_NEW_PARTS = ("h1", "nav", "aside", "footer")
_NO_TOPIC = Topic("")
"""For a rating that leaves out every topic's words, which it would take in any sense."""

MAX_WEIGHTS = 20_000

_BIAS = "bias"
_PRIOR = {
    _BIAS: -3.5,
    "anchor": 2.5,
    "address": 2.0,
    "around": 2.0,
    "heading": 1.5,
    "gist": 2.0,
    "page": 2.0,
    "promise": 0.5,
    "crowd": -1.0,
    "hub": 2.0,
}
_RATE = 0.3


@dataclass(frozen=True, slots=True)
class Lead:
    """A link to another site."""

    url: str
    features: Features


@dataclass(frozen=True, slots=True)
class PageLeads:
    """A page's relevance to the topic, and its links to other sites."""

    relevance: float
    length: int
    """In characters, which compare better than words across scripts."""
    leads: Mapping[str, Lead]
    """By site."""


def survey(page: Page, topic: Topic) -> PageLeads:
    """How near the page is to the topic, and its best safe link to each other site."""
    shown = map(squash, [*page.root.xpath(_DESCRIPTION), *page.root.xpath(_SHOWN)])
    found = words_but_verbs("\n".join(filter(None, shown))[:_MAX_TEXT])
    relevance, here = thesaurus_of(topic).relevance(found), site_of(page.url)
    senses, headings = senses_of(topic), _headings(page)
    links: dict[str, tuple[str, dict[str, float]]] = {}
    for url, element in link_targets(page, {}):
        link = link_of(url, element)
        site = site_of(link.url)
        if site == here or "@" in urlsplit(link.url).netloc:
            continue
        if check_link(LinkEvidence(url, link.text, element)):
            continue
        features = _features(link, element, headings.get(element, ""), senses)
        if features and (
            site not in links or _unlearned_score(features) > _unlearned_score(links[site][1])
        ):
            links[site] = link.url, features
    shared = {"page": relevance, "crowd": log1p(len(links) / 20)}
    leads = {site: Lead(url, features | shared) for site, (url, features) in links.items()}
    return PageLeads(relevance, sum(map(len, found)), leads)


class LinkModel:
    """Predicts what a lead is worth, and learns from each visit.

    It starts from the topic's relevance alone. Headings and the words of anchors start at nothing.
    """

    def __init__(self) -> None:
        self.weights = dict(_PRIOR)

    def predict(self, features: Features) -> float:
        total = self.weights[_BIAS]
        total += sum(self.weights.get(name, 0.0) * value for name, value in features.items())
        return 1 / (1 + exp(-max(total, -50)))

    def learn(self, features: Features, reward: float, share: float = 1.0) -> None:
        """A link turned out worth `reward`, 0 to 1. `share` is its part of the credit."""
        step = _RATE * share * (reward - self.predict(features))
        for name, value in {**features, _BIAS: 1.0}.items():
            if name in self.weights or len(self.weights) < MAX_WEIGHTS:
                self.weights[name] = self.weights.get(name, 0.0) + step * value


def _unlearned_score(features: Features) -> float:
    return sum(_PRIOR.get(name, 0.0) * value for name, value in features.items())


def _features(
    link: Link, element: HtmlElement, heading: str, senses: Senses
) -> dict[str, float] | None:
    """None for a link to a file."""
    if (rating := rate(link, _NO_TOPIC)) is None:
        return None
    anchor = words(link.text)
    texts = {
        "anchor": link.text,
        "around": squash(_around(element)),
        "address": _address(link.url, anchor),
        "heading": heading,
    }
    learned = [f"anchor:{word}" for word in anchor[:_MAX_WORD_FEATURES]]
    if heading:
        learned.append(f"heading:{text_key(heading)}")
    overall = {"gist": senses.gist(texts.values()), "promise": rating.score / 8}
    return senses.nearness(texts) | overall | dict.fromkeys(learned, 1.0)


def _address(url: str, anchor: list[str]) -> str:
    """The words of an address, less those of the link's text, whose grammar tells more."""
    parts = urlsplit(url)
    segments = [*(parts.hostname or "").split("."), *unquote_plus(parts.path[:_AROUND]).split("/")]
    text = "/".join(" ".join(name_words(each)) for each in segments)
    for word in anchor:
        if len(word) > 2:
            text = text.replace(word, " ")
    return text


def _headings(page: Page) -> dict[HtmlElement, str]:
    """The heading that each link stands under. One with a link in it names only that link."""
    found, heading = {}, ""
    for element in page.root.iter("a", *_HEADINGS, *_NEW_PARTS):
        if element.tag == "a":
            found[element] = heading
        elif element.tag in _NEW_PARTS:
            heading = ""
        elif not _has_link(element):
            heading = caption_of(element)
    return found


def _has_link(element: HtmlElement) -> bool:
    return any(each.get("href") for each in islice(element.iter(), _AROUND))


def _around(element: HtmlElement) -> str:
    """The text of the link's own entry or, among other links, the text that touches it."""
    parent = element.getparent()
    if parent is not None and parent.tag in ("td", "dt", "b", "strong", "span", "h2", "h3", "h4"):
        element, parent = parent, parent.getparent()
    if parent is None:
        return ""
    previous, following = element.getprevious(), element.getnext()
    before = (parent.text if previous is None else previous.tail) or ""
    after = element.tail or ""
    if following is not None and not _has_link(following):
        after = " ".join([after, *islice(following.itertext(), 10)])
    return f"{before[-_AROUND:]} | {after[:_AROUND]}"
