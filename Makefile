PYTHON ?= python3

.PHONY: run test quick check docs

run: .venv-run/installed
	.venv-run/bin/mamcr $(ARGS)

test: .venv/installed
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 .venv/bin/pytest -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder $(ARGS)

# The tests that need no whole audit.
QUICK = $(addprefix tests/,charts consensus data document evaluation findings models rashomon explainers/test_draws.py \
	explainers/test_skater.py run/test_planning.py)

quick: .venv/installed
	$(MAKE) test ARGS="$(QUICK) $(ARGS)"

check: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

docs: .venv/installed
	.venv/bin/python -m mamcr_core.cli.reference > docs/options.md

.venv-run/installed: pyproject.toml
	$(PYTHON) -m venv .venv-run
	.venv-run/bin/pip install -e .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -e ".[libraries,boosters,catboost,onnx,dask,dev]"
	touch $@
