PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: setup demo test test-oldest bench manual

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

# ONLY=dvi runs the workloads whose names start so.
bench: setup
	$(BIN)/python -m tests.benchmarks "$(ONLY)"

manual: setup
	$(BIN)/python -m man.generate
	$(BIN)/python -m completions.generate

# Installs a wheel beside the lowest version of each dependency that pyproject.toml allows.
test-oldest: setup
	rm -rf .venv/oldest
	$(PYTHON) -m venv .venv/oldest
	$(BIN)/python -c 'import tomllib; p = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
		print(*p["dependencies"], *p["optional-dependencies"]["ml"], sep="\n")' \
		| sed 's/>=/==/' > .venv/oldest/pins.txt
	.venv/oldest/bin/python -m pip install --quiet . -r .venv/oldest/pins.txt hypothesis pytest-xdist
	.venv/oldest/bin/pytest -q -n auto -W ignore::DeprecationWarning
