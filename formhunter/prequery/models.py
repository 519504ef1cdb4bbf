"""The trained models, stored as plain arrays."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources.abc import Traversable
from operator import mul
from typing import Any

from formhunter.errors import InputError
from formhunter.prequery.features import FEATURES
from formhunter.resources import data_path

FORMAT = 1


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
    network: Network
    combined: WordModel


def load_models(folder: Traversable) -> Models:
    """Read `network.json` and `combined.json`."""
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
    return load_models(data_path("models"))


def _read(file: Traversable) -> dict[str, Any]:
    stored = dict(json.loads(file.read_bytes()))
    if stored.pop("format", None) != FORMAT:
        raise ValueError(f"{file.name} is not in format {FORMAT}")
    return stored


def _dot(weights: Sequence[float], values: Sequence[float]) -> float:
    return float(sum(map(mul, weights, values)))


def _sigmoid(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)
