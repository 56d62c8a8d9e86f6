# The decoders' times, and the table that compares losses on the public sets.

SEEDS ?= 10

.PHONY: bench-losses

bench-losses: build
	@$(RUN) tests/bench/losses.lua --seeds $(SEEDS)
