PYTHON ?= python3
# `make run VENV=` uses the active environment as it is, and installs nothing.
VENV ?= .venv
JOBS ?= auto
# For `make bench`: an interpreter that has neural-tangents, and the cases and options to run.
NT_PYTHON ?=
BENCH ?=

ifeq ($(VENV),)
PY := $(PYTHON)
else
PY := $(VENV)/bin/python
READY := $(VENV)/.ready
BOOK_READY := $(VENV)/.book-ready
endif

TEST := $(PY) tests --jobs $(JOBS)

.PHONY: run test lint test-package test-notebooks lab edit refresh bench book test-browser test-thorough

run: $(READY)
	$(PY) -m mlfound_utils run --out build

test: lint test-package test-notebooks

lint: $(READY)
	$(TEST) lint

test-package: $(READY)
	$(TEST) package

test-notebooks: $(READY)
	$(TEST) notebooks

test-thorough: $(READY)
	$(TEST) thorough

lab: $(READY)
	$(PY) -m mlfound_utils lab

edit: $(READY)
	$(PY) -m mlfound_utils.runner.lab

refresh: $(READY)
	$(PY) -m mlfound_utils run --in-place
	$(PY) tests/solutions.py

bench: $(READY)
	$(PY) -m benchmarks $(if $(NT_PYTHON),--tangents-python "$(NT_PYTHON)") $(BENCH)

book: $(BOOK_READY)
	$(PY) book

test-browser: book
	$(TEST) browser

$(VENV)/.book-ready: requirements-book.txt $(READY)
	$(PY) -m pip install --quiet -r requirements-book.txt
	touch $@

$(VENV)/.ready: requirements.txt pyproject.toml
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mlfound needs Python 3.11+: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(PY) -m pip install --quiet -r requirements.txt
	$(PY) -m pip install --quiet --no-deps --editable .
	touch $@
