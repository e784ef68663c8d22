# The first Python on PATH that is new enough; override with `make setup PYTHON=/path/to/python`.
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python .venv/bin/python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin

.PHONY: setup dev test test-quick test-rooms test-others test-browsers test-sip bench chaos lint docs lock example-skills-list example-skills-load

# Does only what is missing or out of date.
setup:
	@python="$(PYTHON)"; test -n "$$python" \
		|| { echo "No Python 3.11 or newer is on PATH: install one, or pass PYTHON=." >&2; exit 1; }; \
		exec $$python -m scripts.install $(SETUP_FLAGS)

# These need no test tools or linters, unless make was given another target too.
RUNNING := dev example-skills-list example-skills-load
SETUP_FLAGS := $(if $(filter-out $(RUNNING),$(or $(MAKECMDGOALS),setup)),,--no-tools)

dev: setup
	@exec $(BIN)/voice-agent dev

# Without bytecode, each process would compile all that it imports again.
dev test test-quick test-rooms test-others: export PYTHONDONTWRITEBYTECODE :=

# Conversations in real rooms mostly wait, so the other tests run beside them, at a lower priority.
# The local models need every core, and so do calls on all the ways in at once.
test: setup
	$(BIN)/python -m tests.provision
	$(MAKE) --jobs 2 --keep-going --output-sync=target test-rooms test-others
	$(BIN)/pytest -m "local_models or alone"

test-quick: setup
	$(BIN)/pytest -m "not slow" -n 2 --dist worksteal

test-rooms:
	$(BIN)/pytest -m "rooms and not alone"

test-others:
	nice -n 5 $(BIN)/pytest -m "not (rooms or local_models)" -n 2 --dist worksteal
	BROWSE_WITH=firefox,phone,delay nice -n 5 $(BIN)/pytest -m "browser and not rooms" tests/web -n 2 --dist worksteal

# In rooms, Firefox needs a sound device, so `make test` leaves those tests to Chromium.
BROWSERS ?= firefox phone,delay
test-browsers: setup
	$(BIN)/python -m tests.provision
	for way in $(BROWSERS); do BROWSE_WITH=$$way $(BIN)/pytest -m browser tests/web || failed=1; done; test -z "$$failed"

# Options go in ARGS, as in `make chaos ARGS=--help`.
chaos: setup
	$(BIN)/python -m benchmarks.chaos $(ARGS)

# Needs livekit-sip and baresip on PATH.
test-sip: setup
	$(BIN)/python -m tests.provision
	sh tests/sip/isolated.sh $(BIN)/pytest tests/sip

# The peers have an environment of their own.
.venv-peers/.installed: benchmarks/peers/requirements.lock | setup
	$(BIN)/python -m venv --without-pip .venv-peers
	$(BIN)/python -m pip --python .venv-peers/bin/python install --no-deps --quiet -r $<
	@touch $@

LOCOMO ?= ../shared/data/locomo/locomo5.json
# Folders with recordings of people.
DATA ?= ../shared/data
bench: setup .venv-peers/.installed
	$(BIN)/python -m compileall -q -x node_modules voice_agent telephony knowledge policy
	$(BIN)/python -m benchmarks --locomo "$(LOCOMO)" $(addprefix --data=,$(DATA)) $(PARTS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m voice_agent.web.openapi > voice_agent/web/ui/openapi.json
	$(BIN)/python -m scripts.build_console types check

docs: setup
	$(BIN)/python -m scripts.generate_reference

# Needs uv on PATH. The lock holds names and versions alone, so it works with any package index.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock
	uv pip compile benchmarks/peers/requirements.in --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file benchmarks/peers/requirements.lock

example-skills-list: setup
	@$(BIN)/voice-agent skill examples list

# The values travel unexpanded in the environment, so that neither make nor the shell reads them as code.
unexport USER_ID MCP DRY_RUN
example-skills-load: export EXAMPLES_USER := $(value USER_ID)
example-skills-load: export EXAMPLES_GROUPS := $(value MCP)
example-skills-load: export EXAMPLES_DRY_RUN := $(value DRY_RUN)
example-skills-load: setup
	@test -n "$$EXAMPLES_USER" \
		|| { echo "USER_ID is not set: give an id or a name from 'voice-agent account list'." >&2; exit 1; }
	@case "$$EXAMPLES_DRY_RUN" in ""|0|no|false) dry= ;; 1|yes|true) dry=--dry-run ;; \
		*) echo "DRY_RUN is neither 1 nor 0: give one of those." >&2; exit 1 ;; esac; \
		$(BIN)/voice-agent skill examples load --user="$$EXAMPLES_USER" $$dry -- "$$EXAMPLES_GROUPS"
