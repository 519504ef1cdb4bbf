"""Finding new sites on a topic, by the links of those that are known."""
