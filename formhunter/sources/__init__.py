"""Asking one source by its recipe."""
