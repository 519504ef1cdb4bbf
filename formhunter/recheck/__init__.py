"""Verifying the catalogue's sources again, and repairing their recipes."""
