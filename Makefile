# A front for CMake. BUILD names the build folder; CMAKE_FLAGS reaches the configure step.
BUILD ?= build
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

.PHONY: all clean

all: $(BUILD)/Makefile
	@cmake --build $(BUILD) --parallel $(JOBS) --target ebb ebb_shared

$(BUILD)/Makefile:
	cmake -S . -B $(BUILD) $(CMAKE_FLAGS)

clean:
	rm -rf $(BUILD)
