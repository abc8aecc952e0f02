PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/.product
	$(BIN)/hedgerow demo

test: .venv/.tools
	$(BIN)/pytest -q -n auto

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.tools .venv-peers/.ready
	$(BIN)/python -m benchmarks $(ONLY)

.venv/.product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/.tools: .venv/.product
	$(BIN)/pip install -q -e ".[dev]"
	touch $@

# The peers live apart: pyscm needs NumPy 1, and some are under the GPL.
.venv-peers/.ready: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -q -r benchmarks/peers.txt
	touch $@
