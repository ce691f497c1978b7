PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test test-browser lint bench

run: $(VENV)/.installed
	$(BIN)/streamlit run app.py $(ARGS)

test: $(VENV)/.installed-oracle
	$(BIN)/pytest -n auto --dist worksteal -m "not browser" $(ARGS)

test-browser: $(VENV)/.installed
	$(BIN)/pytest -n 2 --dist loadfile -m browser $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.installed
	$(BIN)/pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks.$(or $(ARGS),peers)

$(VENV)/.installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit("Rankscope needs Python 3.11 or later: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

# Some machines have no build of pytrec_eval. There the comparison with it is skipped.
$(VENV)/.installed-oracle: $(VENV)/.installed
	-$(BIN)/pip install --quiet pytrec-eval-terrier && touch $@

$(VENV)/.installed-dev: $(VENV)/.installed .ci/requirements.txt
	$(BIN)/pip install --quiet -r .ci/requirements.txt
	touch $@
