# What users download. docs/releasing.md describes it.

.PHONY: dist test-dist

dist: ## Build dist/kubestatus, one static file, and its packages (ALSO=arm64 for Arm too)
	@scripts/setup dist $(ALSO)
	@PROJECT_URL='$(PROJECT_URL)' packaging/dist.sh $(ALSO)

test-dist: dist ## Install and run what dist made, and run the command's specs on it; needs root
	@scripts/setup test_dist
	@$(MAKE) $(BUILD_FLAGS) LUA=lua5.4
	@scripts/test dist
