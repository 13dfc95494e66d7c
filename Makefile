# `make run` and `make test` need only Python 3.11 or later. They install into $(VENV).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OUT := results/example-$(shell date +%Y%m%d-%H%M%S)

.PHONY: analysis run test test-slow test-app lint

run: $(VENV)/installed
	$(BIN)/socialddm run perils_of_feedback --set groups=23 --out $(OUT)/simulation
	$(BIN)/socialddm fit $(OUT)/simulation --model td+choice_feedback+reward_feedback --out $(OUT)/fit
	@echo
	@echo "The scenario's report: $(OUT)/simulation/report.html"
	@echo "The fit's report:      $(OUT)/fit/report.html"

analysis: $(VENV)/installed
	$(BIN)/python -m analysis

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile $(PYTEST_FLAGS)

test-slow: $(VENV)/installed-app
	$(BIN)/python -m pytest -m slow $(PYTEST_FLAGS)

# The browser tests, which test-slow includes, need Chromium or Chrome on the PATH.
test-app: $(VENV)/installed-app
	$(BIN)/python -m pytest -m "slow or not slow" tests/app $(PYTEST_FLAGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev,cluster]"
	touch $@

$(VENV)/installed-app: $(VENV)/installed-dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[app]" playwright
	touch $@
