# `make` sets up what it needs and builds the reports that are out of date.
# Pass a command's options as in: make FLAGS=--pdf
PYTHON ?= python3
# Python compiles the modules that a build imports, once. Compiling all of .venv takes far longer.
unexport PYTHONDONTWRITEBYTECODE

# An active environment made from environment.yml takes the place of .venv.
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/bin/drivers)),)
ENV := $(CONDA_PREFIX)
BASE :=
INSTALL = $(BIN)/python -m pip install --quiet -e ".[$*]"
else
ENV := .venv
BASE := $(ENV)/.has-base
INSTALL = $(BIN)/python install.py $*
endif
BIN := $(ENV)/bin

.PHONY: all test test-slow test-java golden lint bench lab edit clean always
.PRECIOUS: reports/%/report.html

all: $(BASE)
	@$(BIN)/drivers build $(FLAGS)

# The build decides what is out of date, by content and not by date.
reports/%/report.html: $(BASE) always
	@$(BIN)/drivers build params/$(firstword $(subst /, ,$*)).yml $(FLAGS)

test: $(ENV)/.has-dev
	$(BIN)/pytest -n auto -m "not slow" $(FLAGS)

test-slow: $(ENV)/.has-dev
	$(BIN)/pytest -n auto -m slow $(FLAGS)

test-java: $(ENV)/.has-dev $(ENV)/.has-java
	DRIVERS_JAVA=1 $(BIN)/pytest -m java tests/scorecard $(FLAGS)

golden: $(ENV)/.has-dev
	DRIVERS_REFRESH=1 $(BIN)/pytest -q tests/golden

lint: $(ENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv-bench/.has-peers
	.venv-bench/bin/python benchmarks/run.py $(FLAGS)

lab: $(ENV)/.has-lab
	$(BIN)/jupyter lab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks $(FLAGS)

edit: $(ENV)/.has-editor
	$(BIN)/drivers edit $(or $(PARAMS),params/german_credit.yml)

clean:
	@if [ -x $(BIN)/drivers ]; then $(BIN)/drivers clean; fi

.venv/.has-base: pyproject.toml constraints.txt
	@$(PYTHON) install.py
	@touch $@

$(ENV)/.has-%: $(BASE) pyproject.toml
	@$(INSTALL)
	@touch $@

# The peers hold pandas below 3, so they get an environment of their own.
.venv-bench/.has-peers: pyproject.toml benchmarks/peers.txt
	test -x .venv-bench/bin/python || $(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet -r benchmarks/peers.txt -e ".[dev]"
	@touch $@
