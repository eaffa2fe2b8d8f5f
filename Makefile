PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test format llama

demo: $(BIN)/.base
	$(BIN)/kgpop populate examples/news.jsonl --store demo-store
	$(BIN)/kgpop query dyads --store demo-store

test: $(BIN)/.dev llama
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -q

format: $(BIN)/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# A real language model server for the tests, which skip it where there is none.
llama:
	if command -v micromamba && ! test -x .llama/bin/llama-server; then \
		micromamba create -q -y -p ./.llama -c conda-forge 'llama.cpp=*=cpu*'; fi

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(BIN)/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

$(BIN)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q torch==2.13.0
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
