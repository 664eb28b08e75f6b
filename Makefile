PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint requirements.txt --editable

# The environment outranks .env, so the default must stand back for both.
DATA_DIR := $(if $(FOOTNOTER_DATA_DIR)$(shell grep -sE '^(export +)?FOOTNOTER_DATA_DIR *= *[^ ]' .env),,FOOTNOTER_DATA_DIR=uploads)

.PHONY: install run test lint pins

install: .venv/.test

run: .venv/.run
	exec env $(DATA_DIR) $(BIN)/footnoter serve $(ARGS)

test: .venv/.test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Keeps the pins that still fit; ARGS=--upgrade moves them all.
pins:
	uv pip compile --quiet --universal --no-header --python-version 3.11 --all-extras \
		pyproject.toml --output-file requirements.txt $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "Footnoter needs Python 3.11 or newer. $(PYTHON) gives: $$($(PYTHON) --version 2>&1)"; \
		echo "Install one and name it, as in: make run PYTHON=python3.12"; exit 1; } >&2
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/.test: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) '.[test]'
	@touch .venv/.run $@

.venv/.lint: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) '.[test,lint]'
	@touch .venv/.run .venv/.test $@
