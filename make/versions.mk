# The specs on the other versions of Lua. They compare their models with the default build's.

LUA55 = $(CURDIR)/build/lua5.5/prefix

.PHONY: test-lua5.3 test-lua5.5

# Needs Debian's lua5.3 and liblua5.3-dev.
test-lua5.3: build
	@$(MAKE) --no-print-directory test LUA_VERSION=5.3

$(LUA55)/ready: make/lua55.sh
	rm -rf '$(LUA55)'
	sh $< '$(LUA55)' && touch $@

# Needs micromamba.
test-lua5.5: build $(LUA55)/ready
	@$(MAKE) --no-print-directory test LUA_VERSION=5.5 LUA='$(LUA55)/bin/lua' LUA_CFLAGS='-I$(LUA55)/include'
