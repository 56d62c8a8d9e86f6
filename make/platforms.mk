# The specs on the other versions of Lua, and on another processor.

LUA55 = $(CURDIR)/build/lua5.5/prefix
AARCH64 = $(CURDIR)/build/aarch64/system

.PHONY: test-lua5.3 test-lua5.5 test-aarch64

# These two compare their models with the default build's, and share its numerics. Needs lua5.3 and liblua5.3-dev.
test-lua5.3: build
	@$(MAKE) --no-print-directory test LUA_VERSION=5.3 CORE_BUILD=$(BUILD)

$(LUA55)/ready: make/lua55.sh
	rm -rf '$(LUA55)'
	sh $< '$(LUA55)' && touch $@

# Needs micromamba.
test-lua5.5: build $(LUA55)/ready
	@$(MAKE) --no-print-directory test LUA_VERSION=5.5 CORE_BUILD=$(BUILD) LUA='$(LUA55)/bin/lua' \
		LUA_CFLAGS='-I$(LUA55)/include'

$(AARCH64)/ready: make/aarch64.sh
	rm -rf '$(AARCH64)'
	sh $< '$(AARCH64)' && touch $@

# What depends on the processor: vector code, random numbers, bounds, parsing, and the answers of saved models.
AARCH64_SPECS = $(wildcard tests/math/*_spec.lua tests/model/format*_spec.lua) tests/features/text_spec.lua \
	tests/read/csv_spec.lua tests/read/numbers_spec.lua tests/learner/trees/boosting_spec.lua \
	tests/learner/chain/engine_spec.lua
AARCH64_CC = aarch64-linux-gnu-gcc --sysroot=$(AARCH64)/root

# Needs Debian, with gcc-aarch64-linux-gnu and qemu-user. In a path, "=" stands for the sysroot.
test-aarch64: $(AARCH64)/ready
	@$(MAKE) --no-print-directory test BUILD=build/aarch64 CC='$(AARCH64_CC)' LUA='$(AARCH64)/lua' \
		LUA_CFLAGS=-I=/usr/include/lua5.4 BLAS_CFLAGS=-I=/usr/include/aarch64-linux-gnu/openblas-pthread \
		LDFLAGS=-L=/usr/lib/aarch64-linux-gnu/openblas-pthread SPEC_FILES='$(AARCH64_SPECS)'
