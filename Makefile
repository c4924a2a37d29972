VENV := .venv
PYTHON := $(VENV)/bin/python
BUILD := build/release

.PHONY: build test demo bench lint format asan tsan fuzz clean

# Through pip, so that what is tested is what a user installs. The build folder is kept.
build: $(VENV)/.ready
	@echo 'Compiling. The first time, this takes some minutes.'
	$(PYTHON) -m pip install --quiet --no-build-isolation --no-deps --force-reinstall \
	  --config-settings=build-dir=$(BUILD) --config-settings=cmake.args=--preset=release .

test: build $(VENV)/lineage/.ready
	tools/install-packages test
	ctest --preset release --parallel $$(nproc) --no-tests=error --progress
	$(PYTHON) -m pytest

demo: build
	$(PYTHON) examples/demo.py

bench: build
	$(PYTHON) bench/race.py
	$(PYTHON) bench/frames.py

lint: build
	tools/install-packages lint
	$(PYTHON) tools/lint.py

format: $(VENV)/.ready
	tools/install-packages lint
	$(PYTHON) tools/lint.py --fix

# The tests, under ASan and UBSan or under ThreadSanitizer.
asan tsan: build $(VENV)/lineage/.ready
	tools/install-packages test
	tools/install-packages fuzz
	cmake --preset $@
	cmake --build --preset $@
	tools/sanitize $@

FUZZ_SECONDS ?= 600
fuzz: $(VENV)/.ready
	tools/install-packages fuzz
	cmake --preset asan
	cmake --build --preset fuzz
	$(PYTHON) tools/fuzz.py $(FUZZ_SECONDS)

clean:
	rm -rf build $(VENV)

$(VENV)/.ready: requirements-dev.txt tools/install-packages
	tools/install-packages build
	python3 -m venv $(VENV)
	$(PYTHON) -m pip install --quiet 'pip>=23.1'
	$(PYTHON) -m pip install --quiet --requirement requirements-dev.txt
	touch $@

$(VENV)/lineage/.ready: requirements-lineage.txt | $(VENV)/.ready
	python3 -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --requirement requirements-lineage.txt
	touch $@
