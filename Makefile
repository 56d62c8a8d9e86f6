LUA_VERSION ?= 5.4
LUA ?= lua$(LUA_VERSION)
BUILD ?= build/$(if $(filter 5.4,$(LUA_VERSION)),release,lua$(LUA_VERSION))
CFLAGS ?= -O2
LUA_CFLAGS ?= $(shell pkg-config --cflags lua$(LUA_VERSION))
BLAS_CFLAGS ?= $(shell pkg-config --cflags openblas)
BLAS_LIBS ?= -lopenblas
TEXT_CFLAGS ?=
TEXT_LIBS ?= -lz -lutf8proc
# Where the C library lacks iconv, as on macOS, it is a library of its own.
ICONV_LIBS ?= $(shell $(CC) $(C_DIALECT) $(CFLAGS) make/iconv_probe.c -o $(BUILD)/iconv_probe 2> /dev/null \
	|| echo -liconv)
LIBS = $(LDFLAGS) $(BLAS_LIBS) $(TEXT_LIBS) $(ICONV_LIBS) -lm
LIBFLAG ?= -shared
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wvla

# Unloading OpenBLAS while one of its threads lives crashes the host, so the module stays mapped.
ifneq ($(shell uname -s),Darwin)
KEEP_LOADED = -Wl,-z,nodelete
endif

# At -O2, GCC leaves most loops scalar unless asked.
VECTORIZE = -ftree-vectorize

# src/core has no Lua in it, so builds for several versions of Lua can share its objects.
CORE_BUILD ?= $(BUILD)
objects_of = $(patsubst %.c,$(2)/%.o,$(sort $(shell find $(1) -name '*.c')))
OBJECTS := $(call objects_of,src/core,$(CORE_BUILD)) $(call objects_of,src/binding,$(BUILD))
LUA_SOURCES := $(sort $(shell find lua -name '*.lua' -not -path '*/types/*'))
MODULE = $(BUILD)/pacile/core.so
C_DIALECT = -std=c11 -D_DEFAULT_SOURCE -Isrc -Isrc/include $(LUA_CFLAGS) $(BLAS_CFLAGS) $(TEXT_CFLAGS)
COMPILE = $(CC) $(C_DIALECT) $(WARNINGS) -fPIC -fvisibility=hidden -fno-plt -fno-math-errno $(VECTORIZE) $(CFLAGS)

# `make data` fills ./data unless PACILE_DATA names another folder. yeast.xml is the last file that it fetches.
PACILE_DATA ?= $(if $(wildcard data/yeast.xml),$(CURDIR)/data)
export PACILE_DATA

# Runs Lua on this checkout. Installed modules still resolve through the closing ";;".
LUA_SUFFIX = $(subst .,_,$(LUA_VERSION))
CHECKOUT_PATH = $(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;$(CURDIR)/?.lua;$(CURDIR)/$(BUILD)/?.lua;
CHECKOUT = LUA_PATH_$(LUA_SUFFIX)='$(CHECKOUT_PATH);' LUA_CPATH_$(LUA_SUFFIX)='$(CURDIR)/$(BUILD)/?.so;;'
RUN = $(CHECKOUT) $(LUA)

.PHONY: build test clean

build: $(MODULE)

$(MODULE): $(OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LIBFLAG) $(KEEP_LOADED) -o $@ $(OBJECTS) $(LIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

# SPECS picks some, and takes busted's flags. Otherwise every file runs, but for those that match SKIP.
# The slowest simulate or learn from public sets. They start first, so that no core is left waiting for them.
SIMULATIONS = tests/validity/cases_1_spec.lua tests/validity/cases_2_spec.lua tests/validity/validity_spec.lua
SLOW_SPECS = $(SIMULATIONS) tests/project/docs_spec.lua tests/loss/certify_spec.lua tests/certify/public_sets_spec.lua
# `make validity-quick` runs these.
SKIP = $(SIMULATIONS)
SPEC_FILES = $(filter-out $(SKIP),$(SLOW_SPECS) $(filter-out $(SLOW_SPECS),$(sort $(shell find tests -name '*_spec.lua'))))
BUSTED = $$(command -v busted) --output=tests/support/report.lua
test: build
ifdef SPECS
	@$(RUN) $(BUSTED) $(SPECS)
else
	@$(CHECKOUT) sh tests/run.sh $(BUILD)/specs '$(LUA) $(BUSTED)' $(SPEC_FILES)
endif

clean:
	rm -rf build

include $(wildcard make/*.mk)
-include $(OBJECTS:.o=.d)
