"""Keeping the stored records of a database current, and reporting what has changed."""
