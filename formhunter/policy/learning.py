"""Which links lead to sources: a logistic model that learns as the crawl goes."""

from math import exp

from formhunter.policy.leads import Features

MAX_WEIGHTS = 20_000

_BIAS = "bias"
_PRIOR = {
    _BIAS: -3.5,
    "anchor": 2.0,
    "address": 1.5,
    "around": 1.0,
    "page": 2.0,
    "promise": 1.0,
    "crowd": -1.0,
    "hub": 2.0,
}
_RATE = 0.3


class LinkModel:
    """It starts from the topic's relevance alone. The words of anchors start at nothing."""

    def __init__(self) -> None:
        self.weights = dict(_PRIOR)

    def predict(self, features: Features) -> float:
        total = self.weights[_BIAS]
        total += sum(self.weights.get(name, 0.0) * value for name, value in features.items())
        return 1 / (1 + exp(-max(total, -50)))

    def learn(self, features: Features, reward: float, share: float = 1.0) -> None:
        """A link turned out worth `reward`, 0 to 1. It has a `share` in that lesson."""
        step = _RATE * share * (reward - self.predict(features))
        for name, value in {**features, _BIAS: 1.0}.items():
            if name in self.weights or len(self.weights) < MAX_WEIGHTS:
                self.weights[name] = self.weights.get(name, 0.0) + step * value
