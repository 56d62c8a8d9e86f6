# The examples for HAProxy, nginx, Redis and Neovim, each in the real host. `make test-long` installs them.

HOSTS ?= haproxy nginx redis neovim static
REQUESTS ?= 100000

.PHONY: test-hosts test-hosts-quick run-hosts

# Debian's HAProxy has Lua 5.3. The servers are in sbin, which a user's path may lack.
test-hosts: build
	@$(MAKE) --no-print-directory run-hosts LUA_VERSION=5.3 CORE_BUILD=$(BUILD)

# The one host that loads the C module, and a few specs on its Lua.
test-hosts-quick: build
	@$(MAKE) --no-print-directory test-hosts HOSTS='haproxy static' REQUESTS=4000
	@$(MAKE) --no-print-directory test-lua5.3 SPECS='tests/project/versions_spec.lua tests/safety/sandbox_spec.lua'

$(BUILD)/static_host: tests/deployment/static_host.c $(BUILD)/libpacile.a
	@$(HOST_COMPILE) -o $@ $^ $(CJSON_LIBS) $(LUA_LIBS) $(LIBS)

run-hosts: build $(BUILD)/static_host
	@PATH="$$PATH:/usr/sbin" $(RUN) tests/deployment/run.lua $(BUILD) $(REQUESTS) $(HOSTS)

# Exports of models on the public sets. MODELS picks some of tests/support/real_models.lua.
.PHONY: test-exports bench-exports

test-exports: build
	@$(RUN) tests/runtime/real_files.lua $(MODELS)

# PYTHON needs LightGBM, scikit-learn and pandas.
bench-exports: build
	@$(RUN) tests/bench/exports.lua '$(PYTHON)' $(MODELS)

bench: $(if $(ROWS),,bench-exports)
