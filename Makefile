PYTHON ?= python3
BIN := .venv/bin
# A strict editable install is a tree of links, so it is renewed when a file is added or removed.
FILES := $(shell find flows sql transforms -type f -not -name '*.pyc' | sort | cksum | cut -d' ' -f1)

.PHONY: demo test lint install

demo: install
	$(BIN)/newsmill run --demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: build/linked-$(FILES)

build/linked-$(FILES): pyproject.toml constraints.txt $(BIN)/pip
	PYTHONWARNINGS='ignore:Editable installation' $(BIN)/pip install --quiet --constraint constraints.txt \
		--editable '.[dev]' --config-settings editable_mode=strict
	rm -f build/linked-*
	touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("newsmill needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
