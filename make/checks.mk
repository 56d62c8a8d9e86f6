# Linters, the type checker, the sanitizers, and the checks that CI leaves out.

C_FILES = $(shell find src examples make tests -name '*.[ch]')
LUA_LANGUAGE_SERVER ?= lua-language-server
SANITIZE = -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
	-DBIND_ALIGNMENT=8
SANITIZED = LD_PRELOAD=$(shell $(CC) -print-file-name=libasan.so) ASAN_OPTIONS=allocator_may_return_null=1

.PHONY: setup-checks format lint lint-c lint-lua lint-scripts typecheck public-names
.PHONY: build-sanitized sanitize sanitize-quick test-report test-long

CHECK_PACKAGES = git zip unzip lua-check shellcheck flake8 clang-format clang-tidy lua5.1 lua5.3 liblua5.3-dev luajit2 \
	haproxy wrk iproute2 procps
LONG_PACKAGES = clang libclang-rt-dev nginx libnginx-mod-http-lua redis-server neovim openmpi-bin libopenmpi-dev \
	dpkg-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user chromium poppler-utils

setup-checks:
	@sh make/setup.sh $(CHECK_PACKAGES)

format:
	clang-format -i $(C_FILES)

lint: typecheck lint-lua lint-scripts lint-c

lint-c:
	@clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter-out $(MPI_FILES),$(filter %.c,$(C_FILES))) \
		| xargs -P 2 -I FILE clang-tidy --quiet FILE -- $(C_DIALECT) $(WARNINGS)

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

sanitize sanitize-quick: build-sanitized
	@$(MAKE) --no-print-directory test BUILD=build/sanitize LUA='$(SANITIZED) $(LUA)' SKIP='$(SLOW_SPECS) $(ALSO_SKIP)'

# These spend their time in plain Lua, or in running again the C that other specs reach.
sanitize-quick: ALSO_SKIP = tests/project/% tests/runtime/% tests/validity/% tests/loss/learning_spec.lua \
	tests/learner/paper/emotions_spec.lua tests/read/units_spec.lua tests/learner/units_spec.lua \
	tests/certify/certify_spec.lua tests/command/guarantees_spec.lua tests/tools/report_spec.lua \
	tests/command/command_spec.lua tests/learner/auto_spec.lua tests/learner/wide_categories_spec.lua \
	tests/learner/model_size_spec.lua tests/learner/paper/paper_spec.lua tests/data/spelling_spec.lua

# Needs Chromium, on the PATH or in CHROMIUM, and pdftotext.
test-report: build
	@mkdir -p build/reports
	@$(RUN) tests/tools/report_in_browser.lua '$(CURDIR)/build/reports'

# Needs Debian, micromamba and the public sets. It goes on after a failure, and lists what failed at the end.
LONG_CHECKS ?= sanitize test-host fuzz-quick test-hosts test-exports test-rocks lint-mpi test-mpi test-lua5.3 \
	test-lua5.5 test-aarch64 test-report validity
test-long:
	@sh make/setup.sh $(CHECK_PACKAGES) $(LONG_PACKAGES)
	@failed=; for check in $(LONG_CHECKS); do \
		printf '\n== %s\n' $$check; $(MAKE) --no-print-directory $$check || failed="$$failed $$check"; \
	done; [ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }
