# Needs python3, make and git. Everything else is installed on demand, without root.

BIN := .venv/bin
UV := .tools/bin/uv
NPM := $(BIN)/python scripts/npm.py
INSTALL := $(UV) pip install --python $(BIN)/python --compile-bytecode
# The tests start hundreds of processes, which would each compile the project anew.
unexport PYTHONDONTWRITEBYTECODE
COMPILE := $(UV) pip compile --quiet --universal --generate-hashes --python-version 3.11 \
	--custom-compile-command "make lock"
# Loading the settings writes a secret into the home, and would follow a DATABASE_URL.
ISOLATED := PLANLOOM_HOME=.tools/home DATABASE_URL= REDIS_URL=

# A stamp lives inside what it stands for, so that deleting the one deletes the other.
PYTHON_READY := .venv/.ready
BENCH_READY := .venv/.bench-ready
NODE_READY := frontend/node_modules/.ready
# This one cannot: everything in planloom/web is served.
WEB_READY := .tools/web-ready
# Folders are listed too, since that is how a deleted file shows.
WEB_SOURCES := $(shell find frontend/* -name node_modules -prune -o -print)

.PHONY: help setup demo test test-embedded test-production lint bench lock always

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-6s %s\n", $$1, $$2}' Makefile

setup: $(PYTHON_READY) $(BIN)/bwrap $(WEB_READY) ## Install into .venv/ and build the frontend

demo: setup ## Start a local model and serve the example tenants; ARGS="--help" lists the flags
	@exec $(BIN)/planloom demo $(ARGS)

test: setup ## Run every test, in both modes
	$(BIN)/python -m tests.support.browser
	$(NPM) test
	$(MAKE) --jobs=2 --keep-going --output-sync=target test-embedded test-production

# Side by side, since both spend most of their time waiting for processes.
test-embedded test-production:
	$(BIN)/pytest -q -p no:cacheprovider --mode $(@:test-%=%)

lint: $(PYTHON_READY) $(NODE_READY) ## Check style, types, imports, migrations and generated code
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(ISOLATED) $(BIN)/mypy
	$(BIN)/lint-imports
	$(ISOLATED) $(BIN)/planloom makemigrations --check --dry-run
	$(NPM) run lint
	$(ISOLATED) $(BIN)/planloom schema | $(NPM) run types:check
	$(ISOLATED) $(BIN)/planloom schema editors | $(NPM) run types:check

bench: $(BENCH_READY) ## Run the benchmarks; ARGS passes flags
	$(BIN)/python -m benchmarks $(ARGS)

lock: | $(UV) ## Recompile requirements/ from pyproject.toml; ARGS="--upgrade" moves to newer releases
	$(COMPILE) $(ARGS) --group bootstrap -o requirements/bootstrap.txt
	$(COMPILE) $(ARGS) pyproject.toml --group build --group dev -o requirements/dev.txt
	$(COMPILE) $(ARGS) --group bench --constraints requirements/dev.txt -o requirements/bench.txt

$(UV):
	scripts/install-uv

# uv fetches a Python of its own if the machine's is too old.
$(PYTHON_READY): requirements/dev.txt pyproject.toml | $(UV)
	test -x $(BIN)/python || $(UV) venv --quiet --clear --python ">=3.11" .venv
	$(INSTALL) --quiet --require-hashes --requirements requirements/dev.txt
	$(INSTALL) --quiet --no-deps --no-build-isolation --editable .
	@touch $@

$(BIN)/bwrap: | $(PYTHON_READY)
	$(BIN)/python scripts/link_bubblewrap.py

$(BENCH_READY): requirements/bench.txt $(PYTHON_READY) | $(UV)
	$(INSTALL) --quiet --require-hashes --requirements requirements/bench.txt
	@touch $@

$(NODE_READY): frontend/package.json frontend/package-lock.json | $(PYTHON_READY)
	$(NPM) ci --no-audit --no-fund
	@touch $@

$(WEB_READY): $(NODE_READY) $(WEB_SOURCES) $(if $(wildcard planloom/web/*),,always)
	@rm -f $@
	$(NPM) run build
	@touch $@
