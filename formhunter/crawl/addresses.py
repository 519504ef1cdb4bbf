"""The address of an answer or a list, as a user gives it: where its words are, and what it is."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from formhunter.common.errors import InputError, LimitError
from formhunter.common.redaction import looks_random, public_url
from formhunter.common.text import name_words, squash
from formhunter.common.word_lists import entry_set
from formhunter.crawl.seed_urls import CREDENTIALS, NotASeedError, safe_to_show, seed_url
from formhunter.forms import Form
from formhunter.forms.declared import template_form
from formhunter.forms.model import WORDS
from formhunter.prequery.gate.links import LinkEvidence, check_link
from formhunter.prequery.gate.requests import is_order_key
from formhunter.prequery.vocabulary import tags_of
from formhunter.recipes.calls import Call
from formhunter.recipes.model import Slot
from formhunter.recipes.requests import acts
from formhunter.recipes.slots import RELATION, slots_for
from formhunter.results import read_probe
from formhunter.results.model import Answer

MAX_LENGTH = 2000
_PASSWORDS = ("pw", "pwd", "pass", "passcode", "passphrase", "pin")
_CLAUSE = re.compile(rf"""{RELATION}(?<!: )(?:"([^"]*)"|([^\s"()]+))""")


@dataclass(frozen=True, slots=True)
class Address:
    """An address that has passed the safety gate, and holds no secret."""

    url: str
    words: str = ""
    """The query in it. A list has none."""
    may_hide_words: bool = False
    """It is a list only in that no words were given or found."""

    @classmethod
    def parse(cls, text: str, words: str | None = None) -> Self:
        """The address that `text` gives. Raises InputError.

        Without `words`, they are those of a search parameter. Empty ones make it a list.
        """
        url = _without_secrets(_url(text))
        is_guess, words = words is None, _plain_words(url) if words is None else squash(words)
        address = cls(url, words, may_hide_words=is_guess and not words)
        if words and not address._slots():
            shown = safe_to_show(words)
            raise InputError(f"the address does not hold “{shown}”: search for that, and copy it")
        if objection := address.objection():
            raise InputError(f"the address may change something ({objection}), so it was not sent")
        return address

    @classmethod
    def in_evidence(cls, evidence: Mapping[str, Any]) -> Self | None:
        """The address that a source was added by, if it was."""
        return cls(**evidence["added"]) if "added" in evidence else None

    @property
    def template(self) -> str:
        """The address with `WORDS` in place of its words."""
        filled = {slot.at: f"{slot.before}{WORDS}{slot.after}" for slot in self._slots()}
        return Call(self.url).with_values(filled).url

    @property
    def form(self) -> Form:
        """The address as a form. Its box is named for what it searches; a list's has none."""
        form = template_form(self.template, self.url)
        if not self.words:
            return replace(form, controls=())
        box, button = form.controls
        index = re.search(rf"{RELATION}\W*$", self._slots()[0].before)
        label = index[1].rpartition(".")[2] if index else " ".join(name_words(box.name))
        if index or not _is_search_name(box.name):
            box = replace(box, type="text", label=label, attributes={})
        return replace(form, controls=(box, button))

    def objection(self) -> str | None:
        """Why the safety gate refuses it, if it does."""
        if found := check_link(LinkEvidence(self.url)):
            return found.cause
        if any(is_order_key(str(slot.at[-1])) for slot in self._slots()):
            return "its words stand where a command does"
        return "it names a command" if acts(Call(self.url)) else None

    def at(self, url: str) -> Self | None:
        """Its words at another address, unless that lacks them or the gate refuses it."""
        other = replace(self, url=url)
        return other if bool(other._slots()) == bool(self.words) and not other.objection() else None

    def parameters(self) -> dict[str, str]:
        """Those that do not hold its words."""
        taken = {slot.at[1] for slot in self._slots()}
        return {k: v for k, v in parse_qsl(urlsplit(self.url).query) if k not in taken}

    def _slots(self) -> list[Slot]:
        """Where the words are. A folder or a longer value may hold them by chance."""
        spellings = {self.words, self.words.replace(" ", "+")} if self.words else ()
        slots = [slot for text in spellings for slot in slots_for([(Call(self.url), text)])]

        def rank(slot: Slot) -> tuple[bool, ...]:
            is_part = bool(slot.before or slot.after)
            return not _is_search_name(str(slot.at[-1])), slot.at[0] == "path", is_part

        best = [slot for slot in slots if rank(slot) == min(map(rank, slots))]
        if len(best) > 1 and best[0].at[0] == "path":
            return best[-1:]
        if len({slot.at for slot in best}) < len(best):
            raise InputError("the words stand twice in one value: give an address with them once")
        return best


def addable_url(answer: Answer) -> str | None:
    """The address of a page that lists a database's records, if `add` would take it."""
    with suppress(InputError, LimitError):
        url = Address.parse(answer.page.url, "").url
        probe = read_probe(answer)
        is_home = urlsplit(url)[2:4] == ("/", "")  # which may only show a few of them off
        if probe.kind == "database" and (probe.result_page.has_next or not is_home):
            return url if probe.result_page.is_list else None
    return None


def _url(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the address is longer than {MAX_LENGTH:,} characters")
    try:
        return seed_url(text.strip())
    except NotASeedError as error:
        advice = ": put those in the file that FORMHUNTER_SITES names" * (str(error) == CREDENTIALS)
        shown = safe_to_show(public_url(text))
        raise InputError(f"cannot add {shown}: {error}{advice}") from None


def _without_secrets(url: str) -> str:
    """The address less its tokens, keys and passwords."""
    parts = urlsplit(url := public_url(url))
    if any(map(looks_random, parts.path.split("/"))):
        raise InputError("a folder of the address looks like a token, which is never stored")
    return without_parameters(
        url, {n for n, value in parse_qsl(parts.query) if _is_secret(n, value)}
    )


def _is_secret(name: str, value: str) -> bool:
    """Whether a parameter holds a password, a key, or a random value that is not called an ID."""
    *first, last = name_words(name) or [""]
    is_key = last.endswith("key") and len(value) > 5 and any(map(str.isdigit, value))
    return is_key or last in _PASSWORDS or (looks_random(value) and not (first and last == "id"))


def without_parameters(url: str, names: set[str]) -> str:
    """The address less these parameters. The others stay as they are spelled."""
    address, _, query = url.partition("?")
    kept = (pair for pair in query.split("&") if unquote_plus(pair.split("=")[0]) not in names)
    return f"{address}?{'&'.join(kept)}".removesuffix("?")


def _plain_words(url: str) -> str:
    """The words of the one search parameter, or of the folder after one such as "search"."""
    found = []
    for name, value in parse_qsl(urlsplit(url).query):
        is_number = len(name) == 1 and name != "q" and value.isdecimal()  # as in `p=2`
        is_button = value.lower() == name.lower()
        if _is_search_name(name) and any(map(str.isalnum, value)) and not (is_number or is_button):
            clauses = [quoted or bare for _, quoted, bare in _CLAUSE.findall(value)]
            found += clauses or [value]
    folders = [unquote_plus(each) for each in urlsplit(url).path.split("/") if each]
    if not found and len(folders) > 1 and "search" in tags_of(folders[-2]):
        found = folders[-1:]
    choices = [*dict.fromkeys(filter(None, (squash(each).strip('"*% ') for each in found)))]
    if len(choices) > 1:
        shown = " or ".join(f"“{safe_to_show(each)}”" for each in choices)
        raise InputError(f"the query may be {shown}: say which with --query")
    return "".join(choices)


def _is_search_name(name: str) -> bool:
    names = entry_set("keyword_fields", "names")
    return name.lower() in names or any(part in names for part in name_words(name)[-1:])
