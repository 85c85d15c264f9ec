PYTHON ?= python3
BIN := .venv/bin

LOWEST ?= build/lowest

.PHONY: demo test lint lowest

demo: .venv/base-installed
	$(BIN)/redshank scan examples/chats.jsonl --report demo-report.html

test: .venv/dev-installed
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests, with each dependency at its lower bound. Those releases need the oldest Python.
# Where an extra raises a bound, the higher one is taken.
lowest:
	$(PYTHON) -m venv $(LOWEST)
	grep -oE '[a-z0-9-]+(\[[a-z]+\])?>=[0-9.]+' pyproject.toml \
		| sed -E 's/(\[.*\])?>=/==/' | sort -Vr | sort -ut= -k1,1 > $(LOWEST)/bounds.txt
	$(LOWEST)/bin/python -m pip install --quiet -c $(LOWEST)/bounds.txt -e ".[dask,dev,kafka,parquet,serve,train]"
	$(LOWEST)/bin/python -m pytest --numprocesses 2 --dist loadfile $(TESTS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dask,dev,kafka,parquet,serve,train]"
	touch $@
