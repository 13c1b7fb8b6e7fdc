PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin
INSTALLED := .venv/installed
SERVERS ?= .venv/servers

.PHONY: hunt install test test-slow test-newest test-cluster soak lint

hunt: $(INSTALLED) ## Run the quickstart campaign; pass overrides as ARGS="seed=1"
	$(BIN)/tensorhunt run configs/quickstart.yaml $(ARGS)

install: $(INSTALLED)

test: $(INSTALLED)
	tests/install_chromium.sh .venv
	$(BIN)/python -m compileall -q tensorhunt/ tensorhunt/*/ # the tests start the command hundreds of times
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder $(ARGS)

test-slow: $(INSTALLED) ## The tests that install packages or take minutes
	$(BIN)/pytest -m slow $(ARGS)

test-newest: $(INSTALLED) ## The function tests on the newest torch and jax; needs Python 3.12
	python=$$($(BIN)/python -m tests.releases) && "$$python" -m pytest @tests/newest.txt $(ARGS)

test-cluster: $(INSTALLED) $(SERVERS) ## Two hosts, PostgreSQL, S3 and the autoscaler; needs root
	PATH="$$PATH:$(abspath $(SERVERS))/bin" $(BIN)/pytest -m slow \
		tests/campaign/test_two_hosts.py tests/campaign/test_autoscaling.py $(ARGS)

$(SERVERS):
	micromamba create --yes --prefix $(abspath $@) --channel conda-forge postgresql seaweedfs

soak: $(INSTALLED)
	$(BIN)/python -m benchmarks.soak $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONHASHSEED=1 $(BIN)/mypy # what it infers of a lambda can depend on the seed
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[all,dev]'
	touch $@
