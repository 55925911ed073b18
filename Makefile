PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: setup demo test bench manual

# Compiled ahead, so that start-up is quick even where Python may not write its caches.
setup: .venv/installed
	@$(BIN)/python -m compileall -q forensic_cli

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: setup
	@bash examples/missing-person/run.sh

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

# ONLY=kinship runs the workloads whose names start so.
bench: setup
	$(BIN)/python -m tests.benchmarks $(ONLY)

manual: setup
	$(BIN)/python -m man.generate
	$(BIN)/python -m completions.generate
