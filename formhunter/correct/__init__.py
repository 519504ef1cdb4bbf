"""The user's last word on forms and sources, and a new topic's reach into the catalogue."""
