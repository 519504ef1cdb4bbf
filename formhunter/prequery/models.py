"""The trained models, stored as plain arrays, and the features of a form that they read."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources.abc import Traversable
from operator import mul
from typing import Any
from urllib.parse import unquote

from formhunter.common.errors import InputError
from formhunter.common.resources import data_path
from formhunter.common.text import is_unspaced
from formhunter.prequery.gate.rules import Objection
from formhunter.prequery.parts import FormPart
from formhunter.prequery.signs import is_clear_search
from formhunter.prequery.vocabulary import split, tags_of

FORMAT = 1

FEATURES = (
    "password", "text", "checkbox", "select", "radio", "option", "file", "textarea",
    "size", "maxlength", "get", "mailto", "email_word", "search_word",
)  # fmt: skip
_FIELDS_READ = 30
_WORDS_READ = 12
_STEM = 5
_SENTENCE = 15
_DEFAULT_SIZE = 20


@dataclass(frozen=True, slots=True)
class Network:
    """Wu and Xie's 14-6-1 back-propagation network."""

    hidden_weights: Sequence[Sequence[float]]
    hidden_biases: Sequence[float]
    output_weights: Sequence[float]
    output_bias: float

    def probability(self, structure: Sequence[float]) -> float:
        hidden = [
            _sigmoid(_dot(weights, structure) + bias)
            for weights, bias in zip(self.hidden_weights, self.hidden_biases, strict=True)
        ]
        return _sigmoid(_dot(self.output_weights, hidden) + self.output_bias)


@dataclass(frozen=True, slots=True)
class WordModel:
    """Logistic regression on the network's features and the form's words."""

    structure_weights: Sequence[float]
    token_weights: Mapping[str, float]
    bias: float

    def probability(self, structure: Sequence[float], tokens: Iterable[str]) -> float:
        # An exact sum does not depend on the order of a set, which changes from run to run.
        said = math.fsum(self.token_weights.get(token, 0.0) for token in tokens)
        return _sigmoid(_dot(self.structure_weights, structure) + said + self.bias)


@dataclass(frozen=True, slots=True)
class Models:
    """The models of the `network` and `combined` classifiers."""

    network: Network
    combined: WordModel


def load_models(folder: Traversable) -> Models:
    """The models in a folder's `network.json` and `combined.json`. Raises InputError."""
    try:
        network = Network(**_read(folder / "network.json"))
        combined = WordModel(**_read(folder / "combined.json"))
        if {len(row) for row in (*network.hidden_weights, combined.structure_weights)} != {
            len(FEATURES)
        }:
            raise ValueError(f"they do not have {len(FEATURES)} inputs")
        # A damaged weight should fail now, and not in the middle of a crawl.
        ones = [1.0] * len(FEATURES)
        if math.isnan(
            network.probability(ones) + combined.probability(ones, combined.token_weights)
        ):
            raise ValueError("a weight is not a number")
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"cannot read the models in {folder}: {error}") from error
    return Models(network, combined)


@cache
def bundled_models() -> Models:
    """The models that ship in `spiders_data/models`."""
    return load_models(data_path("models"))


def structure(part: FormPart, signs: frozenset[str]) -> list[float]:
    """The values of `FEATURES`, each from 0 to 1."""
    controls = [field.control for field in part.fields]
    types = Counter(control.type for control in controls)
    boxes = [control for control in controls if control.is_text_box]
    method, action = part.target
    sizes = [_number(box.attributes.get("size", "")) or _DEFAULT_SIZE for box in boxes]
    lengths = [_number(box.attributes.get("maxlength", "")) for box in boxes]
    return [
        _scaled(types["password"], 2),
        _scaled(len(boxes), 10),
        _scaled(types["checkbox"], 10),
        _scaled(types["select"], 10),
        _scaled(types["radio"], 10),
        _scaled(sum(len(control.options) for control in controls), 300),
        _scaled(types["file"], 1),
        _scaled(types["textarea"], 2),
        _scaled(max(sizes, default=0), 100),
        _scaled(max(lengths, default=0), 500),
        float(method == "GET"),
        float(action.startswith("mailto:")),
        float(any(field.private == "email" for field in part.fields)),
        float(
            bool(signs - {"criteria", "many_criteria", "identifier", "open_choices", "show_button"})
        ),
    ]


def tokens(part: FormPart, signs: frozenset[str], doubts: Iterable[Objection]) -> set[str]:
    """The part's words, their meanings in any language, and what the rules made of it.

    A stored model knows its tokens by these names, so a name never changes its meaning.
    """
    method, action = part.target
    found = {f"sign:{sign}" for sign in signs}
    found.update(f"rule:{rule}" for rule, rejects in part.rules.items() if rejects)
    found.update([f"doubt:{doubt.rule}" for doubt in doubts] or ["doubt:none"])
    found.add(f"signs:{min(len(signs), 4)}")
    found.add(f"{method}:{'clear' if is_clear_search(signs) else 'unclear'}")
    found.add(f"fields:{min(len(part.fields), 4)}")
    announced = part.heading_intent if part.heading else "none"
    found.update((f"asks:{part.intent}", f"asks:{part.intent}:{method}", f"announces:{announced}"))
    explained = "text" if len(part.prose) > _SENTENCE else "bare"
    found.update(f"asks:{part.intent}:announces:{announced}{end}" for end in ("", f":{explained}"))
    for field in part.fields[:_FIELDS_READ]:
        role = "box" if field.takes_text else field.control.type
        found.add(f"type:{field.control.type}")
        found.update(_tokens(role, field.name), _tokens(role, field.label), stems(field.label))
    if caption := part.caption:
        found.update(_tokens("button", caption.name), _tokens("button", caption.label))
        found.update(stems(caption.label))
    else:
        found.add("button:none")
    if not part.is_section:
        path = action.partition("//")[2].partition("/")[2].partition("?")[0]
        found.update(_tokens("action", path), _tokens("heading", part.heading))
        found.update(stems(unquote(path)), stems(part.heading), stems(part.prose))
        found.update(f"text={tag}" for tag in tags_of(part.prose))
        for key in ("id", "name", "class"):
            found.update(_tokens("form", part.form.attributes.get(key, "")))
    return found


def is_meaning(token: str) -> bool:
    """Whether a token says what the word lists or the gate made of a form, in any language."""
    return "=" in token or token.startswith(("sign:", "doubt:", "asks:", "announces:"))


def stems(text: str) -> tuple[str, ...]:
    """The start of each word, or each pair of characters in a script without spaces."""
    found: list[str] = []
    for word in filter(str.isalpha, split(text)):
        if is_unspaced(word):
            found += (word[at : at + 2] for at in range(max(len(word) - 1, 1)))
        else:
            found.append(word[:_STEM])
    return tuple(f"stem:{stem}" for stem in found)


def _read(file: Traversable) -> dict[str, Any]:
    stored = dict(json.loads(file.read_bytes()))
    if stored.pop("format", None) != FORMAT:
        raise ValueError(f"{file.name} is not in format {FORMAT}")
    return stored


def _dot(weights: Sequence[float], values: Sequence[float]) -> float:
    return float(sum(map(mul, weights, values)))


def _sigmoid(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)


def _tokens(role: str, text: str) -> tuple[str, ...]:
    said = (f"{role}:{word}" for word in split(text)[:_WORDS_READ] if not word.isdigit())
    return (*said, *(f"{role}={tag}" for tag in tags_of(text)))


def _scaled(count: int, full: int) -> float:
    return min(1.0, math.log1p(count) / math.log1p(full))


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0
