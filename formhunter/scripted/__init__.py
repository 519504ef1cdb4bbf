"""Searches that a script runs: finding their boxes in a page, and their answers in another."""
