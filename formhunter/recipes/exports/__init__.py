"""Recipes in the formats of other search tools: OpenSearch and SearXNG."""
