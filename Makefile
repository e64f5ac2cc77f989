# A front for CMake. BUILD names the build folder; CMAKE_FLAGS reaches the configure step.
# Targets other than all, install and clean first install what they need and the machine lacks: see scripts/setup.
BUILD ?= build
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
PREFIX ?= /usr/local
MAKEFLAGS += --no-print-directory

EBB = $(abspath $(BUILD))/ebb
CONFIGURE = cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
COMPILE = cmake --build $(BUILD) --parallel $(JOBS) --target

.PHONY: all demo demo-hmis test test-browser bench lint install deb test-package test-threads test-trino fuzz clean

all:
	@$(if $(CMAKE_FLAGS),,test -f $(BUILD)/Makefile ||) $(CONFIGURE)
	@$(COMPILE) ebb

demo:
	@scripts/setup
	@$(MAKE) all
	@examples/shop/run $(EBB)

demo-hmis:
	@scripts/setup test
	@$(MAKE) all
	@examples/hmis/run $(EBB)

test:
	@scripts/setup test
	@$(CONFIGURE)
	@$(COMPILE) ebb unit_tests
	cd $(BUILD) && ctest --parallel $(JOBS) --output-on-failure --no-tests=error
	EBB=$(EBB) python3 tests/run.py --jobs $(JOBS)

test-browser:
	@scripts/setup test-browser
	@$(MAKE) all
	EBB=$(EBB) PYTHONPATH=tests python3 -m unittest discover --verbose --start-directory tests/browser

test-trino:
	@scripts/setup test
	@$(MAKE) all
	EBB=$(EBB) python3 tests/trino/run.py

bench:
	@scripts/setup test
	@$(MAKE) all
	EBB=$(EBB) python3 bench/run.py $(BENCH_FLAGS)

lint:
	@scripts/setup test lint
	@$(CONFIGURE)
	@$(COMPILE) sql_headers
	scripts/lint $(BUILD) $(JOBS)

install: all
	@$(COMPILE) manual
	cmake --install $(BUILD) --prefix "$(PREFIX)"

deb:
	@scripts/setup deb
	@$(MAKE) all
	@$(COMPILE) manual
	cd $(BUILD) && rm -f ebb_*.deb && umask 022 && cpack

test-package:
	@scripts/setup test-package
	@$(MAKE) deb
	python3 tests/package/check.py $(BUILD)/ebb_*.deb

# Only the scanner: DuckDB is not built for ThreadSanitizer, which would misread its locks.
test-threads:
	@scripts/setup test
	@cmake -S . -B $(BUILD)-threads $(CMAKE_FLAGS) -DEBB_SANITIZE=thread
	@cmake --build $(BUILD)-threads --parallel $(JOBS) --target test_scan
	$(BUILD)-threads/tests/unit/test_scan

fuzz:
	@scripts/setup fuzz
	@CC=clang cmake -S . -B $(BUILD)-fuzz $(CMAKE_FLAGS) -DEBB_FUZZ=ON -DEBB_SANITIZE=address,undefined \
		-DCMAKE_C_FLAGS_RELWITHDEBINFO="-O1 -g"
	@cmake --build $(BUILD)-fuzz --parallel $(JOBS) --target fuzzers
	tests/fuzz/run $(BUILD)-fuzz $(FUZZ_SECONDS) $(FUZZ_FLAGS)

clean:
	rm -rf $(BUILD)
