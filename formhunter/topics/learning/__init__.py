"""From example sites to a topic pack."""

from formhunter.topics.learning.examples import Example, Source, source_of
from formhunter.topics.learning.lesson import Lesson, learn_topic
from formhunter.topics.learning.wordnet import WordNet
from formhunter.topics.learning.writing import topic_text

__all__ = ["Example", "Lesson", "Source", "WordNet", "learn_topic", "source_of", "topic_text"]
