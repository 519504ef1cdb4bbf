from formhunter.topics.model import Concept, Topic, TopicField
from formhunter.topics.packs import bundled_topics, load_topic, seeds_text

__all__ = ["Concept", "Topic", "TopicField", "bundled_topics", "load_topic", "seeds_text"]
