"""Crawling sites for sources: seeds, site queues, the visit, probing, discovery and resuming."""
