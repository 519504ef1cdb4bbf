"""What every part needs: text, addresses, word lists, value types, redaction and tables."""
