BIN := .venv/bin

.PHONY: setup demo test lint

setup: .venv/.installed
	@scripts/ensure-java.sh

.venv/.installed: pyproject.toml
	python3 -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

demo: setup
	$(BIN)/hefspark demo --out out/demo

test: setup
	$(BIN)/pytest -q

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
