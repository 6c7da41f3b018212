VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
# Wheels only: a library without one for this platform fails at once instead of compiling.
INSTALL := $(BIN)/pip install --only-binary :all:
IS_RIGHT := -c 'import sys; sys.exit(not sys.version.startswith("$(VERSION)."))' 2>/dev/null

.PHONY: run test test-install test-notebooks lint

run: .venv/installed
	$(BIN)/streamlit run app.py

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup

# Installs the built package into clean environments, which takes a few minutes.
test-install: .venv/installed-dev
	$(BIN)/pytest tests/install/test_install.py

test-notebooks: .venv/installed-dev
	$(BIN)/pytest tests/notebooks/test_notebooks.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A .venv of another Python is made again, however new its files are.
ifneq ($(shell $(BIN)/python $(IS_RIGHT) && echo right),right)
.PHONY: .venv/pyvenv.cfg
endif

.venv/pyvenv.cfg:
	@$(PYTHON) $(IS_RIGHT) || { \
	    echo "mvcore needs Python $(VERSION), and '$(PYTHON)' is absent or is another version."; \
	    echo "Get it from https://www.python.org/downloads/ or with 'uv python install $(VERSION)',"; \
	    echo "or name yours: make PYTHON=/path/to/python$(VERSION)"; \
	    exit 1; } >&2
	$(PYTHON) -m venv --clear .venv

.venv/installed: .venv/pyvenv.cfg requirements.txt pyproject.toml
	$(INSTALL) -r requirements.txt -e .
	@echo "Compiling UMAP, which takes a minute or two, once."
	$(BIN)/python -m mvui.shell.warmup
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(INSTALL) -r requirements-dev.txt
	touch $@
