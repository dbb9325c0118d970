PYTHON ?= python3
BIN := .venv/bin
COCO ?= $(error Set COCO to a folder with instances.json and images/)

.PHONY: demo test lint bench

demo: .venv/installed
	$(BIN)/spurlens demo

test: .venv/installed .venv/duckdb-1.4
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed
	$(BIN)/python benchmarks/speed.py "$(COCO)"

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# The oldest client that must be able to read a database.
.venv/duckdb-1.4: | .venv/installed
	$(BIN)/pip install --quiet --no-warn-conflicts --target $@ 'duckdb==1.4.*'
