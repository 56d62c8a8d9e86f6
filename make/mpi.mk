# The optional module for Open MPI, with its rock, its checks and the benchmarks of streaming.

MPICC ?= mpicc
MPI_MODULE = $(BUILD)/pacile_mpi.so
MPI_COMPILE = $(MPICC) -std=c11 $(LUA_CFLAGS) $(WARNINGS) -fPIC -fvisibility=hidden $(CFLAGS) $(LIBFLAG) $(KEEP_LOADED)

.PHONY: mpi install-mpi mpi-rock-build mpi-rock-install lint-mpi test-mpi bench-stream

mpi: $(MPI_MODULE)

$(MPI_MODULE): src/mpi/pacile_mpi.c
	@mkdir -p $(@D)
	@$(MPI_COMPILE) -o $@ $<

install-mpi:
	$(LUAROCKS) make src/mpi/pacile-mpi-scm-1.rockspec

# LuaRocks calls these two.
mpi-rock-build:
	rm -rf build/mpi-rock
	@$(MAKE) --no-print-directory mpi BUILD=build/mpi-rock

mpi-rock-install:
	mkdir -p '$(LIBDIR)'
	cp build/mpi-rock/pacile_mpi.so '$(LIBDIR)/'

lint-mpi:
	clang-format --dry-run --Werror src/mpi/pacile_mpi.c
	clang-tidy --quiet src/mpi/pacile_mpi.c -- -std=c11 $(LUA_CFLAGS) $(WARNINGS) $$($(MPICC) --showme:compile)

# Needs Debian's openmpi-bin and libopenmpi-dev. The ranks run on this machine.
test-mpi: build mpi
	@$(RUN) $(BUSTED) --pattern=_check tests/mpi

# PARTS picks among certificates, size and ranks.
bench-stream: build mpi
	@$(RUN) tests/bench/stream.lua $(PARTS)
