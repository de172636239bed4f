# Every target installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin
QUICKSTART := runs/quickstart
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PINS := setup.cfg pyproject.toml constraints.txt
SOURCE := $(shell find jollycat_env agents -name '*.py')

.PHONY: run test lint bench browser system-browser

# A second run finds the first, and finishes it if it was interrupted.
run: .venv/has-train .venv/compiled
	$(BIN)/jollycat train --out $(QUICKSTART) $(if $(wildcard $(QUICKSTART)/settings.json),--resume,--steps 5000000)
	$(BIN)/jollycat evaluate $(QUICKSTART)
	$(BIN)/jollycat exploit $(QUICKSTART)

# The tests start hundreds of processes, each of which would otherwise compile our source again.
test: .venv/has-dev .venv/compiled browser
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest --numprocesses 2 --dist worksteal

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# make bench ONLY="aec batch" runs just those, and ONLY="release COMMIT" times us beside a commit.
bench: .venv/has-bench .venv/compiled
	$(BIN)/python -m benchmarks $(ONLY)

# The tests of the leaderboard's page open it in Chromium.
HAS_BROWSER := command -v chromium || command -v chromium-browser || command -v google-chrome

browser: system-browser .venv/has-dev
	@{ $(HAS_BROWSER); } >/dev/null || $(BIN)/playwright install chromium

system-browser:
	@{ $(HAS_BROWSER); } >/dev/null || [ "$$(id -u)" != 0 ] \
	|| { apt-get update -qq && apt-get install -y -qq chromium; } || true

$(BIN)/python:
	$(PYTHON) -m venv .venv

# It follows whichever install the target needs, and any change to the source.
.venv/compiled: $(SOURCE) $(PINS) | $(if $(filter test,$(MAKECMDGOALS)),.venv/has-dev,.venv/has-train)
	$(BIN)/jollycat compile
	@touch $@

.venv/has-%: $(PINS) | $(BIN)/python
	$(INSTALL) $(INSTALL_FLAGS) --editable ".[train,$*]"
	@touch $@
