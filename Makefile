PYTHON ?= python3
BIN := .venv/bin
COCO ?= $(error Set COCO to a folder with instances.json and images/)

.PHONY: demo test lint bench

demo: .venv/installed
	$(BIN)/spurlens demo

test: .venv/installed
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
