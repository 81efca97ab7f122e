PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
READY := .venv/ready-$(EXTRAS)

.PHONY: demo test lint reference site bench

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@

demo: $(READY)
	if grep -qs '^demo\.invalid/' demo/ledger/checkpoint; then rm -rf demo; fi
	$(BIN)/ams demo demo

# `make test SLOW=1` also runs the slow suites, as CI does.
test: $(READY)
	$(BIN)/pytest -q --numprocesses auto --dist worksteal $(if $(SLOW),,-m 'not slow')

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(READY)
	$(BIN)/python -m ams.cli.reference

site: $(READY)
	$(BIN)/ams site build

# The peers have an environment of their own, since their versions clash with ours.
.tools/peers/ready: benchmarks/peers.txt
	$(PYTHON) -m venv .tools/peers
	.tools/peers/bin/python -m pip install --quiet --requirement benchmarks/peers.txt --editable '.[baselines,real-holes]'
	touch $@

BENCHMARKS ?= commands limits ledger runs score frames site_build interval_coverage audit_race audit_mutmut emulator
bench: .tools/peers/ready
	failed=0; for name in $(BENCHMARKS); do \
	  echo "== $$name"; .tools/peers/bin/python benchmarks/$$name.py || failed=1; \
	done; exit $$failed
