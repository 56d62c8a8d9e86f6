# Setting a machine up, the rock, the demonstration and the public data sets.

LUAROCKS ?= luarocks --lua-version=$(LUA_VERSION)
ROCKSPEC ?= rockspec/pacile-scm-1.rockspec
DATA_URL ?= https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label
DATA_DIGESTS ?= make/data.sha256

.PHONY: setup install rock rock-build rock-install test-rock test-rocks demo data

setup:
	@sh make/setup.sh

# With `make -j setup test`, nothing may compile until the packages are there.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
$(OBJECTS): | setup
endif

install:
	$(LUAROCKS) make $(ROCKSPEC)

# Packs the last commit as build/pacile-scm-1.src.rock, or with a release's ROCKSPEC the commit of its tag.
rock:
	@mkdir -p build
	sed 's|git+file:///path/to/pacile|git+file://$(CURDIR)|' $(ROCKSPEC) > build/$(notdir $(ROCKSPEC))
	cd build && $(LUAROCKS) pack $(notdir $(ROCKSPEC))

# LuaRocks calls these two. Objects left by other flags or another Lua must not be reused.
rock-build:
	rm -rf build/rock
	@$(MAKE) --no-print-directory -j"$$(getconf _NPROCESSORS_ONLN)" build BUILD=build/rock

rock-install:
	mkdir -p '$(LIBDIR)/pacile' '$(LUADIR)' '$(BINDIR)' '$(PREFIX)/include'
	cp build/rock/pacile/core.so '$(LIBDIR)/pacile/'
	cp -R lua/pacile '$(LUADIR)/'
	{ echo '#!$(LUA)' && cat make/launcher.lua && tail -n +2 bin/pacile; } > '$(BINDIR)/pacile'
	chmod +x '$(BINDIR)/pacile'
	cp src/include/pacile.h '$(PREFIX)/include/'

test-rock:
	@sh tests/rock.sh

test-rocks:
	@sh tests/rock.sh all

demo: build
	@$(RUN) examples/demo.lua

data:
	@sh make/fetch_data.sh '$(DATA_URL)' '$(DATA_DIGESTS)' '$(or $(PACILE_DATA),data)'
