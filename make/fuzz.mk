# libFuzzer on the parsers and the model decoder. `make -j5 fuzz` runs the targets side by side.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_RUNS ?= 3000
FUZZ_TARGETS ?= arff cells csv decoding json libsvm xml model conll sequence_table structures text row
FUZZ_LIMIT = -max_total_time=$(FUZZ_SECONDS)
FUZZ = build/fuzz
FUZZ_CORPUS = $(FUZZ)/corpus

.PHONY: fuzz fuzz-quick fuzz-harness

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

# A fixed number of runs from a fixed seed, and from the seeds alone.
fuzz-quick:
	@rm -rf $(FUZZ)/quick
	@$(MAKE) --no-print-directory fuzz FUZZ_CORPUS=$(FUZZ)/quick FUZZ_LIMIT='-seed=1 -runs=$(FUZZ_RUNS)'

# clang takes minutes to instrument the vector kernels once they are unrolled.
fuzz-harness:
	@$(MAKE) --no-print-directory $(FUZZ)/harness BUILD=$(FUZZ) CC=$(FUZZ_CC) \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link -DUNROLL='

# The harness itself has no coverage of its own to add.
$(FUZZ)/harness: tests/fuzz/harness.c tests/embedding/budget.h $(OBJECTS)
	@$(CC) $(C_DIALECT) $(WARNINGS) -O2 -g -c $< -o $@.o
	@$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $@.o $(OBJECTS) $(LUA_LIBS) $(LIBS)

$(FUZZ)/models: tests/fuzz/write_models.lua $(MODULE) $(shell find lua -name "*.lua")
	@mkdir -p $@ && $(RUN) $< $@ && touch $@

fuzz-model: $(FUZZ)/models

# Leaks are looked for once, at the end: after each input, garbage that awaits collection would set off a search.
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzz-harness
	@mkdir -p $(FUZZ_CORPUS)/$*
	@$(CHECKOUT) PACILE_FUZZ_TARGET=tests.fuzz.targets.$* OPENBLAS_NUM_THREADS=1 $(FUZZ)/harness $(FUZZ_LIMIT) \
		-max_len=8192 -len_control=100 -timeout=60 -detect_leaks=0 -dict=tests/fuzz/words/$*.dict \
		-artifact_prefix=$(FUZZ)/$*- $(FUZZ_CORPUS)/$* $(or $(wildcard tests/fuzz/seeds/$*),$(FUZZ)/models) \
		> $(FUZZ)/$*.log 2>&1 || { tail -n 60 $(FUZZ)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(FUZZ)/$*.log)"
