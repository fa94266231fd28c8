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

# Trials with real processes; docs/clusters.md and docs/airflow.md say what each proves.
AIRFLOW_ENV ?= .venv-airflow

.PHONY: trial-install trial-airflow

trial-install: setup
	$(BIN)/pytest -q tests/production/trial_install.py

trial-airflow: setup $(AIRFLOW_ENV)/bin/airflow
	AIRFLOW_ENV=$(AIRFLOW_ENV) $(BIN)/pytest -q tests/production/trial_airflow.py

$(AIRFLOW_ENV)/bin/airflow:
	python3 -m venv $(AIRFLOW_ENV)
	$(AIRFLOW_ENV)/bin/pip install --quiet 'apache-airflow-core>=3,<4' apache-airflow-providers-apache-spark
