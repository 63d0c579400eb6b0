PYTHON ?= python3
BIN := .venv/bin
SOURCE := app services shared
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python .venv --editable
# An editable install leaves the project's own modules to be compiled as they are imported.
COMPILE := $(BIN)/python -m compileall -q $(SOURCE)

.PHONY: demo test test-quick lint messages clean

demo: .venv/.installed
	$(BIN)/rosewire detect app/rosewire/sample/posts.jsonl --out out/

test: lint
	sh scripts/install_test_tools.sh
	$(BIN)/pytest

# No Kafka, no browser, and none of the tests that take seconds each.
test-quick: .venv/.installed-dev
	$(BIN)/pytest --quiet tests/kernels tests/text tests/detector tests/readers/test_times.py \
		tests/detection/test_sample.py tests/detection/test_events.py tests/test_stored_layouts.py

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

messages: .venv/.installed-dev
	$(BIN)/python scripts/generate_messages.py

clean:
	rm -rf .venv out dist
	find $(SOURCE) tests -name __pycache__ -prune -exec rm -rf {} +

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) .
	$(COMPILE)
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) '.[dev]'
	$(COMPILE)
	touch $@
