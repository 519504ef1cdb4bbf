"""The ways from one result page to the next: as stored, as followed and as learned."""
