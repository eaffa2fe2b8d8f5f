"""Defaults that a command and its function share. Light to import, for the sake of --help."""

STORE = "kgpop-store"
TAGGER, T_SEE = "tagger", "t-see"
MODEL = "built-in"
MIN_INSTANCES, MIN_USES = 100, 50
TIMEOUT = 130
EVENT_FREE = 0.25
SITE = "https://en.wikipedia.org/wiki/"
LLM, ZERO_SHOT = "llm", "zero-shot"
ENTAILMENT = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
CONCURRENCY, ANSWER_SECONDS = 4, 120
VOTES, DRAWS, TEMPERATURE = 9, 70, 0.67
AFFILIATION = "countries"
SENTENCES, TEACHING_MINUTES = 2_000, 16
LINK, INDEX = "offline", "names.index"
MIN_CONFIDENCE, PUSHED_TRIPLES = 0.8, 10_000
