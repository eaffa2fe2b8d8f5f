"""Defaults that a command and its function share. Light to import, for the sake of --help."""

STORE = "kgpop-store"
TAGGER, T_SEE = "tagger", "t-see"
MODEL = "built-in"
MIN_INSTANCES, MIN_USES = 100, 50
TIMEOUT = 130
EVENT_FREE = 0.25
SITE = "https://en.wikipedia.org/wiki/"
