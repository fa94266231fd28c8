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
	$(BIN)/lint-imports --no-cache --no-logo

# Trials with real processes; docs/clusters.md and docs/airflow.md say what each proves.
AIRFLOW_ENV ?= .venv-airflow

.PHONY: trial-cluster trial-cluster-short trial-faults trial-install trial-airflow

trial-cluster: setup
	scripts/cluster.sh $(BIN)/pytest -q tests/production/trial_cluster.py

trial-cluster-short: setup
	scripts/cluster.sh $(BIN)/pytest -q tests/production/trial_cluster.py -k short

trial-faults: setup
	$(BIN)/pytest -q tests/production/trial_faults.py

trial-install: setup
	$(BIN)/pytest -q tests/production/trial_install.py

trial-airflow: setup $(AIRFLOW_ENV)/bin/airflow
	AIRFLOW_ENV=$(AIRFLOW_ENV) $(BIN)/pytest -q tests/production/trial_airflow.py

$(AIRFLOW_ENV)/bin/airflow:
	python3 -m venv $(AIRFLOW_ENV)
	$(AIRFLOW_ENV)/bin/pip install --quiet 'apache-airflow-core>=3,<4' apache-airflow-providers-apache-spark
