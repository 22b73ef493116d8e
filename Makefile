PYTHON ?= python3
# `make run VENV=` uses the active environment as it is, and installs nothing.
VENV ?= .venv
JOBS ?= auto

ifeq ($(VENV),)
PY := $(PYTHON)
else
PY := $(VENV)/bin/python
READY := $(VENV)/.ready
endif

# Parallel notebooks and tests slow each other down unless each has one BLAS thread.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
PYTEST := $(ONE_THREAD) $(PY) -m pytest -q -n $(JOBS)

.PHONY: run test lint test-package test-notebooks lab refresh

run: $(READY)
	$(PY) -m mlfound_utils run --out build

test: lint test-package test-notebooks

lint: $(READY)
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy

test-package: $(READY)
	$(PYTEST) tests

test-notebooks: $(READY)
	$(PYTEST) --nbval --nbval-current-env --dist loadscope notebooks

lab: $(READY)
	$(PY) -m jupyterlab --notebook-dir . notebooks/index.ipynb

refresh: $(READY)
	$(PY) -m mlfound_utils run --in-place

$(VENV)/.ready: requirements.txt pyproject.toml
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mlfound needs Python 3.11+: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(PY) -m pip install --quiet -r requirements.txt
	$(PY) -m pip install --quiet --no-deps --editable .
	touch $@
