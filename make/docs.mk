.PHONY: reference

# tests/docs_spec.lua fails while this page is stale.
reference: build
	@$(RUN) make/reference.lua > docs/reference/lua.md
