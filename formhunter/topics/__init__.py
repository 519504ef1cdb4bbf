"""Topic packs, and the topic of a page or of records."""

from formhunter.topics.matching import TopicMatch, topic_of
from formhunter.topics.model import Concept, Topic, TopicField
from formhunter.topics.packs import bundled_topics, known_topics, load_topic, seeds_text

__all__ = [
    "Concept",
    "Topic",
    "TopicField",
    "TopicMatch",
    "bundled_topics",
    "known_topics",
    "load_topic",
    "seeds_text",
    "topic_of",
]
