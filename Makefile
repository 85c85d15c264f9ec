PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/base-installed
	$(BIN)/redshank scan examples/chats.jsonl --report demo-report.html

test: .venv/dev-installed
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dask,dev,serve,train]"
	touch $@
