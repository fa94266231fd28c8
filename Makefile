BIN := .venv/bin

.PHONY: setup demo test lint reference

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

reference: .venv/.installed
	$(BIN)/python docs/reference/generate.py

# Trials with real processes; docs/clusters.md and docs/airflow.md say what each proves.
AIRFLOW_ENV ?= .venv-airflow

.PHONY: trial-cluster trial-cluster-short trial-yarn-short trial-days trial-airflow

trial-cluster: setup
	scripts/cluster.sh $(BIN)/pytest -q tests/production/trial_cluster.py

trial-cluster-short: setup
	scripts/cluster.sh $(BIN)/pytest -q tests/production/trial_cluster.py -k short

# Any other file tests/production/trial_NAME.py, such as yarn, s3, faults, install or versions.
trial-%: setup
	$(BIN)/pytest -q tests/production/trial_$*.py

trial-yarn-short: setup
	$(BIN)/pytest -q tests/production/trial_yarn.py -k short

trial-days: setup
	HEFSPARK_DAILY_SEEDS=12 $(BIN)/pytest -q tests/production/test_days.py

trial-airflow: setup $(AIRFLOW_ENV)/bin/airflow
	AIRFLOW_ENV=$(AIRFLOW_ENV) $(BIN)/pytest -q tests/production/trial_airflow.py

$(AIRFLOW_ENV)/bin/airflow:
	python3 -m venv $(AIRFLOW_ENV)
	$(AIRFLOW_ENV)/bin/pip install --quiet 'apache-airflow-core>=3,<4' apache-airflow-providers-apache-spark
