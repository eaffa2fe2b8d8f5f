"""Defaults that a command and its function share. Light to import, for the sake of --help."""

STORE = "kgpop-store"
EXTRACTOR = "tagger"
MODEL = "built-in"
