# The paper's figures, each from its script in examples/figures. Figures 7 to 11 need emotions in PACILE_DATA.

FIGURES_FOLDER ?= build/figures
# The slowest come first, so that two jobs end together.
FIGURES = 09_text 09_published 08_text 08_published 07_text 07_published 10_text 10_published 06 05 04 03 02

.PHONY: figures

figures: build
	@mkdir -p '$(FIGURES_FOLDER)'
	@$(MAKE) --no-print-directory -j 2 $(FIGURES:%=figure-%)

figure-%:
	@OPENBLAS_NUM_THREADS=1 PACILE_DATA='$(PACILE_DATA)' $(RUN) \
		$(wildcard examples/figures/$(firstword $(subst _, ,$*))_*.lua) '$(FIGURES_FOLDER)' $(word 2,$(subst _, ,$*))
