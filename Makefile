PYTHON ?= python3
BIN := .venv/bin
# On Linux, PyPI's torch brings gigabytes of CUDA. For the CPU build, add
# TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
# `make test LESSON=01-softmax` runs that lesson's tests alone.
LESSON ?=
ONE_LESSON = --dist load -k "$(LESSON) or test_$(subst -,_,$(LESSON))"
# A lesson's folder is no valid package name, so mypy reads it through a link that is one.
LINKS := .lessons_cache

.PHONY: demo test test-all lint benchmark translations stills

demo: .venv/.installed
	$(BIN)/qkv demo demo

test: .venv/.installed-dev
	$(if $(LESSON),QKV_TEST_ALL=1) $(if $(TORCH_INDEX),QKV_TORCH_INDEX=$(TORCH_INDEX)) OMP_NUM_THREADS=1 \
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest -n auto \
	$(if $(LESSON),$(ONE_LESSON),--dist loadfile --no-loadscope-reorder)

test-all:
	QKV_TEST_ALL=1 $(MAKE) test

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	rm -rf $(LINKS) && mkdir -p $(LINKS)
	for lesson in $(notdir $(wildcard autograder/lessons/*)); do \
	  ln -s "$(CURDIR)/autograder/lessons/$$lesson" $(LINKS)/lesson_$$(echo $$lesson | tr -c '[:alnum:]\n' _); \
	done
	MYPYPATH=$(LINKS) $(BIN)/mypy --explicit-package-bases $(LINKS)/*/*.py
	$(BIN)/lint-imports

benchmark: .venv/.installed-dev
	$(BIN)/python tests/benchmark.py
	$(BIN)/python tests/benchmark_site.py

translations: .venv/.installed
	$(BIN)/python -m qkv_grader.publish.translations

stills: .venv/.installed-dev
	$(BIN)/python -m qkv_grader.publish.stills

.venv/.torch:
	$(PYTHON) -c 'import sys; sys.exit("qkv-course needs Python 3.11 or newer: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) torch==2.13.0
	touch $@

.venv/.installed: pyproject.toml .venv/.torch
	$(BIN)/pip install -q -e .
	touch $@

.venv/.installed-dev: pyproject.toml .venv/.torch
	$(BIN)/pip install -q -e ".[dev]"
	touch $@ .venv/.installed
