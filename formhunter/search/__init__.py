"""One search over many sources: clusters, the global schema, translation and merging."""
