# The static library, the example host, and the checks that need a host of their own.

LUA_LIBS ?= $(shell pkg-config --libs lua$(LUA_VERSION))
CJSON_LIBS ?= -l:liblua$(LUA_VERSION)-cjson.so.0
OBJCOPY ?= objcopy
HOST_COMPILE = $(CC) -std=c11 -D_DEFAULT_SOURCE -Isrc/include $(LUA_CFLAGS) $(WARNINGS) $(CFLAGS)

.PHONY: static host test-host test-host-quick

static: $(BUILD)/libpacile.a

$(BUILD)/bundle.c: make/bundle.lua $(LUA_SOURCES)
	@mkdir -p $(@D)
	@$(LUA) $< $(LUA_SOURCES) > $@.part && mv $@.part $@

# One object, in which every name but the two entry points is local, so that none can collide with a host's.
$(BUILD)/libpacile.a: $(BUILD)/bundle.c src/include/pacile.h $(OBJECTS)
	@$(HOST_COMPILE) -fPIC -c $< -o $(BUILD)/bundle.o
	@$(LD) -r -o $(BUILD)/pacile.o $(BUILD)/bundle.o $(OBJECTS)
	@$(OBJCOPY) --localize-hidden $(BUILD)/pacile.o
	@$(AR) rcs $@ $(BUILD)/pacile.o

host: $(BUILD)/host $(BUILD)/host-static $(MODULE)

$(BUILD)/host: examples/host/host.c src/include/pacile.h
	@mkdir -p $(@D)
	@$(HOST_COMPILE) -o $@ $< $(LUA_LIBS)

$(BUILD)/host-static: examples/host/host.c $(BUILD)/libpacile.a
	@$(HOST_COMPILE) -DLINK_STATICALLY -o $@ $^ $(CJSON_LIBS) $(LUA_LIBS) $(LIBS)

# The link keeps lua-cjson mapped to the end, so that a leak report can name it.
$(BUILD)/runner: $(wildcard tests/embedding/*.[ch]) src/include/pacile.h
	@mkdir -p $(@D)
	@$(HOST_COMPILE) -pthread -o $@ $(filter %.c,$^) -Wl,--no-as-needed $(CJSON_LIBS) $(LUA_LIBS)

build/locale/de_DE.ISO-8859-1:
	@mkdir -p $(@D)
	@localedef -i de_DE -f ISO-8859-1 $@

HOST_CHECKS ?= arguments allocations cycles meddling locale header
HOST_JOBS ?= 2

# PACILE_FULL=1 tries every allocation and every argument.
test-host:
	@$(MAKE) --no-print-directory -j$(HOST_JOBS) host-sanitized host-threads host-symbols

# Leaves out the slowest check, and the one that needs a build of its own.
test-host-quick: build-sanitized
	@$(MAKE) --no-print-directory host-sanitized host-symbols HOST_CHECKS='$(filter-out cycles,$(HOST_CHECKS))'

.PHONY: host-sanitized host-threads host-example host-symbols

host-sanitized:
	@$(MAKE) --no-print-directory $(HOST_CHECKS:%=host-check-%) host-example BUILD=build/sanitize CFLAGS='$(SANITIZE)'

host-threads:
	@$(MAKE) --no-print-directory host-check-threads BUILD=build/thread CFLAGS='-O1 -g -fsanitize=thread'

host-check-locale: build/locale/de_DE.ISO-8859-1

host-check-%: $(BUILD)/runner $(MODULE)
	@$(CHECKOUT) LOCPATH=$(CURDIR)/build/locale LSAN_OPTIONS=suppressions=tests/embedding/leaks.txt:print_suppressions=0 \
		TSAN_OPTIONS=suppressions=tests/embedding/races.txt $(BUILD)/runner tests/embedding/$*.lua > $(BUILD)/$*.out
	@if [ -s $(BUILD)/$*.out ]; then echo "$*: something printed:"; head $(BUILD)/$*.out; exit 1; fi

host-example: host
	@$(RUN) tests/embedding/example.lua $(BUILD)

host-symbols: $(MODULE) $(BUILD)/libpacile.a
	@$(RUN) tests/embedding/symbols.lua $(BUILD)
