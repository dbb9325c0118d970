PYTHON ?= python3
BIN := .venv/bin
COCO ?= $(error Set COCO to a folder with instances.json and images/)

.PHONY: demo test quick lint bench

demo: .venv/installed
	$(BIN)/spurlens demo

test: .venv/installed .venv/duckdb-1.4.2 .venv/duckdb-1.5.0
	$(BIN)/pytest --numprocesses 2 --dist loadfile

quick: .venv/installed
	$(BIN)/pytest --numprocesses 2 -m "not real_models and not slow"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed
	$(BIN)/python benchmarks/speed.py "$(COCO)"

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# The oldest client of each series that must be able to read a database.
.venv/duckdb-%: | .venv/installed
	$(BIN)/pip install --quiet --no-warn-conflicts --target $@ 'duckdb==$*'
