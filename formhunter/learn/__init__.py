"""From example sites to a topic pack."""

from formhunter.learn.examples import ExampleSite, ExampleSource, source_of
from formhunter.learn.topic import LearnedTopic, learn_topic, topic_text
from formhunter.learn.wordnet import WordNet

__all__ = [
    "ExampleSite",
    "ExampleSource",
    "LearnedTopic",
    "WordNet",
    "learn_topic",
    "source_of",
    "topic_text",
]
