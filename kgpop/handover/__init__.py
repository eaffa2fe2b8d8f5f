"""A store's events, made ready for another graph."""
