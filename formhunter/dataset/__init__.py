"""The stored records as a dataset: by source or merged, as objects, lines or typed columns."""
