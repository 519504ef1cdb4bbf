"""The stages of a form: pre-query, probing, matching, redaction and the catalogue."""
