# The optional module for Open MPI, with its rock, its checks and the benchmarks of streaming.

MPICC ?= mpicc
MPI_FILES = $(wildcard src/mpi/*.c tests/mpi/*.c)
MPI_MODULE = $(BUILD)/pacile_mpi.so
MPI_DIALECT = -std=c11 -D_GNU_SOURCE $(LUA_CFLAGS) $(WARNINGS)
MPI_COMPILE = $(MPICC) $(MPI_DIALECT) -fPIC -fvisibility=hidden $(CFLAGS) $(LIBFLAG) $(KEEP_LOADED)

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
	printf '%s\n' $(MPI_FILES) | xargs -I FILE clang-tidy --quiet FILE -- $(MPI_DIALECT) $$($(MPICC) --showme:compile)

$(BUILD)/failing_mpi.so: tests/mpi/failing_mpi.c
	@mkdir -p $(@D)
	@$(MPICC) $(MPI_DIALECT) -fPIC $(CFLAGS) $(LIBFLAG) -o $@ $<

# Needs Debian's openmpi-bin and libopenmpi-dev. The ranks run on this machine.
test-mpi: build mpi $(BUILD)/failing_mpi.so
	@$(RUN) $(BUSTED) --pattern=_check tests/mpi

# PARTS picks among certificates, size and ranks.
bench-stream: build mpi
	@$(RUN) tests/bench/stream.lua $(PARTS)
