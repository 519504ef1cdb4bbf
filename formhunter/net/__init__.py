"""The session that sends every request, and its guards."""
