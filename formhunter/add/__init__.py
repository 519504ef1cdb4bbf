"""Making a source from an address that the user gives."""
