# Linters, the type checker and the sanitizers.

C_FILES = $(shell find src examples make tests -name '*.[ch]')
LUA_LANGUAGE_SERVER ?= lua-language-server
SANITIZE = -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
	-DBIND_ALIGNMENT=8
SANITIZED = LD_PRELOAD=$(shell $(CC) -print-file-name=libasan.so) ASAN_OPTIONS=allocator_may_return_null=1

.PHONY: format lint lint-c lint-lua lint-scripts typecheck public-names build-sanitized sanitize

format:
	clang-format -i $(C_FILES)

lint: lint-c lint-lua lint-scripts typecheck

lint-c:
	@clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter-out $(MPI_FILES),$(filter %.c,$(C_FILES))) | xargs -P 2 -I FILE clang-tidy --quiet FILE -- $(C_DIALECT) $(WARNINGS)

lint-lua:
	luacheck --quiet --no-color .

lint-scripts:
	shellcheck .ci/run make/*.sh tests/*.sh
	flake8 --max-line-length=120 tests

typecheck:
	$(LUA_LANGUAGE_SERVER) --check=lua --checklevel=Warning --configpath=$(CURDIR)/.luarc.json --logpath=$(CURDIR)/build/luals

public-names: build
	@$(RUN) -e 'io.write((require "tests.support.public_names"))' > tests/fixtures/public_names.txt

build-sanitized:
	@$(MAKE) --no-print-directory build BUILD=build/sanitize CFLAGS='$(SANITIZE)'

sanitize: build-sanitized
	@$(MAKE) --no-print-directory test BUILD=build/sanitize SKIP='$(SLOW_SPECS)' LUA='$(SANITIZED) $(LUA)'
