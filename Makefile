PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test integration lint docs bench

demo: .venv/installed
	$(BIN)/stamp run demo demo-typed vol003

test: .venv/installed-dev
	$(BIN)/pytest -n 4 --dist loadfile --no-loadscope-reorder

integration: .venv/installed-dev
	.ci/services integration
	$(BIN)/pytest -n 3 --dist loadfile tests/integration

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/python -m tests.docs

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.release
	$(BIN)/python -m benchmarks.bootstrap
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.labelling
	$(BIN)/python -m benchmarks.grading
	$(BIN)/python -m benchmarks.false_alarms
	$(BIN)/python -m benchmarks.screen
	$(BIN)/python -m benchmarks.limits
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.criteria
	$(BIN)/python -m benchmarks.coverage
	$(BIN)/python -m benchmarks.tuning
	$(BIN)/python -m benchmarks.model_ranks
	$(BIN)/python -m benchmarks.drift
	$(BIN)/python -m benchmarks.collecting
	$(BIN)/python -m benchmarks.report
	$(BIN)/python -m benchmarks.publishing 100000
	$(BIN)/python -m benchmarks.cluster

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Set PYTHON.")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/installed
