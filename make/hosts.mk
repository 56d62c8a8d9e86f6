# The examples for HAProxy, nginx, Redis and Neovim, each in the real host. docs/hosts.md lists the packages.

HOSTS ?= haproxy nginx redis neovim
REQUESTS ?= 100000

.PHONY: test-hosts run-hosts

# Debian's HAProxy has Lua 5.3. The servers are in sbin, which a user's path may lack.
test-hosts:
	@$(MAKE) --no-print-directory run-hosts LUA_VERSION=5.3

run-hosts: build
	@PATH="$$PATH:/usr/sbin" $(RUN) tests/real_hosts/run.lua $(REQUESTS) $(HOSTS)
