# Each target sets up what it needs in .venv, given only Python 3.11 to 3.14.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
# One more than the cores, since many tests wait for a process or a server.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
NLI_TESTS := tests/judges/keyless/test_deberta.py

.PHONY: demo test test-real test-nli lint golden

demo: .venv/installed
	$(BIN)/ragate demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal -m "not real" \
		-o faulthandler_timeout=600 -o faulthandler_exit_on_timeout=true

# Needs the programs that .ci/run installs; a test whose program is missing skips.
test-real: .venv/installed-dev
	$(BIN)/pytest -m real --ignore $(NLI_TESTS)

# Holds the entailment graph against transformers, in an environment that keeps torch out of all the other tests.
test-nli: .tools/nli/installed
	.tools/nli/bin/pytest -m real $(NLI_TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Records the keyless judge's findings and its model's readings anew, after a change to its rules or its tests.
golden: .venv/installed-dev
	$(BIN)/python -m tests.judges.keyless.golden
	RAGATE_TEST_RECORD=1 $(BIN)/pytest -m "not real" tests/judges/keyless

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/installed

.tools/nli/installed: pyproject.toml
	$(PYTHON) -m venv .tools/nli
	.tools/nli/bin/pip install --quiet torch==2.13.0 transformers pytest pytest-xdist --editable .
	touch $@
