PYTHON ?= python3
BIN := .venv/bin
# A strict editable install is a tree of links, so it is renewed when a file is added or removed.
FILES := $(shell find flows sql transforms -type f -not -name '*.pyc' | sort | cksum | cut -d' ' -f1)
# Each marks a finished install: of what a run needs, and of that with all extras and tools.
RUN_STAMP := build/linked-$(FILES)-run
DEV_STAMP := build/linked-$(FILES)-dev
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: demo test quick lint install

demo: $(RUN_STAMP)
	$(BIN)/newsmill run --demo

test: install
	$(PYTEST)

quick: install
	$(PYTEST) -m "not slow" --hypothesis-profile quick

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(DEV_STAMP)

# Without bytecode, imports take twice as long. pip would compile it on one core, and compileall
# takes all. Like pip, it may fail on the odd file that is not meant to be imported.
define pip-install
PYTHONWARNINGS='ignore:Editable installation' $(BIN)/pip install --quiet --no-compile \
	--constraint constraints.txt --editable '$(1)' --config-settings editable_mode=strict
$(BIN)/python -W ignore -m compileall -qq -j0 .venv/lib || true
rm -f build/linked-*
endef

$(RUN_STAMP): pyproject.toml constraints.txt $(BIN)/pip
	$(call pip-install,.)
	touch $(RUN_STAMP)

$(DEV_STAMP): pyproject.toml constraints.txt $(BIN)/pip
	$(call pip-install,.[dev])
	touch $(RUN_STAMP) $(DEV_STAMP)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("newsmill needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
