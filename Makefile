# Recipes run nothing but Python, so that they work under any shell, Windows' too.

ifeq ($(OS),Windows_NT)
PYTHON ?= python
INTERPRETER := Scripts/python.exe
else
PYTHON ?= python3
INTERPRETER := bin/python
endif

# Many tests start a Python, and each would compile NumPy, SciPy and ourselves from source.
unexport PYTHONDONTWRITEBYTECODE

VENV := .venv
RUN := "$(VENV)/$(INTERPRETER)"
MODEL := models/eigenfaces.npz

define HELP
make demo        train on the ORL faces and recognise a photo that was left out
make serve       open the local web page, training on ORL first if there is no model
make notebook    open the lesson on eigenfaces
make test        lint, check types and run the tests: make lint, then make pytest
make benchmark   measure speed and accuracy beside scikit-learn and OpenCV

Each installs what it needs into $(VENV). Add PYTHON=... to choose the Python that makes it.
endef

.PHONY: help demo serve notebook test lint pytest benchmark
.DELETE_ON_ERROR:
.NOTPARALLEL:

help:
	$(info $(HELP))
	@$(PYTHON) -c "pass"

demo: $(VENV)/installed-core
	$(RUN) -m eigenfaces demo

serve: $(VENV)/installed-web $(MODEL)
	$(RUN) -m eigenfaces serve $(ARGS)

notebook: $(VENV)/installed-notebook
	$(RUN) -m notebook notebooks/face_recognition_from_scratch.ipynb $(ARGS)

test: lint pytest

lint: $(VENV)/installed-dev
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy
	"$(VENV)/$(dir $(INTERPRETER))lint-imports" --no-cache

# One BLAS thread a worker: with more, the workers take the cores from each other.
pytest: export OPENBLAS_NUM_THREADS = 1
pytest: export OMP_NUM_THREADS = 1
pytest: export VECLIB_MAXIMUM_THREADS = 1
pytest: $(VENV)/installed-dev
	$(RUN) -m pytest -n 2 --dist loadfile $(ARGS)

benchmark: export EIGENFACES_YUNET ?= $(CURDIR)/.cache/face_detection_yunet_2023mar.onnx
benchmark: export EIGENFACES_CV2_FACE_PYTHON ?= $(CURDIR)/.cache/contrib-5/$(INTERPRETER)
benchmark: export EIGENFACES_DLIB_PYTHON ?= $(CURDIR)/.cache/dlib/$(INTERPRETER)
benchmark: $(VENV)/installed-dev
	$(RUN) scripts/fetch_test_tools.py --contrib 5 --dlib
	$(RUN) scripts/benchmark.py $(ARGS)

# The install is only an order, not a cause: a model that exists is never trained over.
$(MODEL): | $(VENV)/installed-web
	$(RUN) -m eigenfaces train --faces datasets/orl

# An empty file records each install, which is redone when pyproject.toml is newer.
$(VENV)/installed-%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(info Installing into $(VENV). The first time takes a minute or two.)
	$(RUN) -m pip install --quiet $(PIP_ARGS) -e ".$(filter-out [core],[$*])"
	@$(RUN) -c "import pathlib; pathlib.Path('$@').touch()"

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit('eigenfaces needs Python 3.11 or later; name one with PYTHON=...' if sys.version_info < (3, 11) else 0)"
	$(PYTHON) -m venv "$(VENV)"
