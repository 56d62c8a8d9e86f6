# Long runs that report figures. None of them is part of `make test`.

TRIALS ?= 2000
SEEDS ?= 10
PYTHON ?= python3

.PHONY: validity validity-1 validity-2 bench bench-certificates bench-goals bench-losses bench-scaling bench-tables
.PHONY: validity-quick bench-outputs bench-sequences

validity-quick:
	@$(MAKE) --no-print-directory test SPEC_FILES='$(SIMULATIONS)'

validity: build
	@$(MAKE) --no-print-directory -j2 validity-1 validity-2

validity-1 validity-2:
	@$(RUN) tests/validity/run.lua $(TRIALS) $(@:validity-%=%) 2 $(CASES)

# PYTHON needs NumPy, SciPy, scikit-learn, pandas, LightGBM and threadpoolctl. ROWS picks rows by name.
bench: build $(BUILD)/bare_syrk
	@$(RUN) tests/bench/compare.lua '$(LUA)' '$(PYTHON)' $(BUILD) $(ROWS)
	@$(if $(ROWS),:,$(RUN) tests/bench/sequences.lua '$(LUA)' '$(PYTHON)' $(BUILD) speed)
	@$(if $(ROWS),,$(MAKE) --no-print-directory bench-text)

$(BUILD)/bare_syrk: tests/bench/bare_syrk.c
	@$(COMPILE) $< -o $@ $(BLAS_LIBS)

bench-certificates: build
	@$(RUN) tests/bench/certificates.lua $(SEEDS) $(SETS)

bench-goals: build
	@$(RUN) tests/bench/goals.lua

bench-outputs: build
	@$(RUN) tests/bench/outputs.lua $(ROWS)

bench-tables: build
	@$(RUN) tests/bench/tables.lua $(SEEDS)
	@$(RUN) tests/bench/tables.lua memory

# PYTHON needs python-crfsuite.
bench-sequences: build
	@$(RUN) tests/bench/sequences.lua '$(LUA)' '$(PYTHON)' $(BUILD)

.PHONY: bench-structures
bench-structures: build
	@$(RUN) tests/bench/structures.lua '$(PYTHON)'

.PHONY: bench-text
bench-text: build
	@$(RUN) tests/bench/text.lua '$(LUA)' '$(PYTHON)' $(BUILD)

.PHONY: bench-sweep
bench-sweep: build
	@$(RUN) tests/bench/sweep.lua '$(PYTHON)' $(SWEEP)

bench-scaling: build
	@$(RUN) tests/bench/scaling.lua

bench-losses: build
	@$(RUN) tests/bench/losses.lua --seeds $(SEEDS)

.PHONY: bench-gzip
bench: $(if $(ROWS),,bench-gzip)
bench-gzip: build
	@$(RUN) tests/bench/gzip.lua $(BUILD)

# OTHER is another checkout, built for Lua 5.4. MODELS picks some by name.
.PHONY: bench-serving
bench-serving: build
	@$(RUN) tests/bench/serving.lua '$(LUA)' '$(OTHER)' $(MODELS)
