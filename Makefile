PYTHON ?= python3
BIN := .venv/bin
# Two processes, each with whole files, since a file's tests share a server or a kernel.
BY_FILE := --numprocesses=2 --dist=loadfile --no-loadscope-reorder
GENERATED_FILES := frontend/src/protocol.ts frontend/src/matplotlib.ts 'cmwidget/*/static/*'

.PHONY: lab site docs test test-fast test-firefox test-spark lint frontend check-js bench notebooks screenshot chromium

# A reopened lesson shows its widgets only if it is trusted and was saved with their state.
lab: export JUPYTER_CONFIG_PATH := $(CURDIR)/binder/jupyter
lab: .venv/has-lessons
	$(BIN)/jupyter trust notebooks/[0-9][0-9]-*.ipynb notebooks/index.ipynb notebooks/guides/*.ipynb
	$(BIN)/jupyter lab --allow-root --notebook-dir=. notebooks/01-reading-the-matrix.ipynb

site: .venv/has-site
	$(BIN)/python -m website

docs: .venv/has-site
	$(BIN)/python scripts/metric_reference.py
	$(BIN)/python scripts/api_reference.py

# Each test process has one core, and BLAS threads would compete with the other process.
test test-fast: export OPENBLAS_NUM_THREADS := 1
test test-fast: export OMP_NUM_THREADS := 1

# check-js installs axe-core, which the browser tests read. Users need no Node.js.
test: $(if $(shell command -v npm),check-js) test-fast chromium
	$(BIN)/pytest -m "slow and not spark and not firefox" $(BY_FILE) --durations=15
	$(BIN)/pytest --nbval --nbval-current-env $(BY_FILE) notebooks

test-fast: lint
	$(BIN)/pytest -m "not slow and not spark" --numprocesses=2 --dist=worksteal

lint: .venv/has-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# Needs Firefox and geckodriver on PATH.
test-firefox: .venv/has-test
	$(BIN)/pytest -m firefox tests/browser/test_firefox.py

test-spark: .venv/has-spark
	$(BIN)/pytest -m spark tests

# Regenerates protocol.ts and the committed bundles. It also resolves a merge conflict in them.
frontend: .venv/has-test node_modules
	$(BIN)/python -m scripts.generate_protocol
	npm run build

check-js: frontend
	npm run check
	$(BIN)/python -m scripts.conformance_vectors
	npm test
	git diff --exit-code --stat -- $(GENERATED_FILES)

node_modules: package-lock.json
	npm ci
	touch $@

bench: .venv/has-bench chromium
	$(BIN)/python -m bench $(if $(DATA),--data "$(DATA)")

notebooks: .venv/has-test
	$(BIN)/python scripts/run_notebooks.py

screenshot: .venv/has-test chromium
	$(BIN)/python -m scripts.screenshot
	$(BIN)/python -m scripts.animation

# After a failed download, the browser tests fail and say how to install Chromium.
chromium: .venv/has-test
	-command -v chromium || $(BIN)/playwright install --no-shell chromium

.venv/has-%: pyproject.toml constraints.txt | .venv/bin/pip
	$(BIN)/pip install -c constraints.txt -e ".[$*]"
	touch $@

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Python 3.15 or newer is needed. Name one: make PYTHON=python3.15 ...")'
	$(PYTHON) -m venv .venv
