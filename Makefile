PYTHON ?= python3
VENV ?= .venv

BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
INSTALLED := $(VENV)/.installed

.PHONY: install demo test lint

install: $(INSTALLED)

demo: install
	$(BIN)/mmposemask demo

# One thread a worker: torch's own pools would fight over the cores.
test: install
	OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 $(BIN)/python -m pytest -n 2

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

# The second line does something from Python 3.12 only. The third is for servers without libGL.
$(INSTALLED): setup.py $(wildcard requirements/*.txt) | $(BIN)/pip
	$(PIP) install -e ".[lite,tests]"
	$(PIP) install --quiet --no-deps mmpose==1.3.2
	$(BIN)/python -c "import cv2" 2>/dev/null || { \
		$(PIP) uninstall -y opencv-python opencv-python-headless && \
		$(PIP) install opencv-python-headless; }
	touch $@
