"""Triples, validation, the store and its exports. Knows no model."""
