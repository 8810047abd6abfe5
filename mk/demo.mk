# Things to run and look at.

SAMPLE := --from examples/sample/cluster.json --now 2026-01-15T10:00:00Z
OUTAGE := --from examples/sample/outage.json --now 2026-01-15T10:00:00Z

.PHONY: demo demo-live bench

demo: ## Install what is missing, build, and run on sample dumps; needs no cluster
	@scripts/setup build
	@$(MAKE) $(BUILD_FLAGS) LUA=lua5.4
	@for command in "pods --troubled $(SAMPLE)" "report $(SAMPLE)" \
	    "explain job/migrate $(SAMPLE)" "report $(OUTAGE)"; do \
	    printf '\n$$ bin/kubestatus %s\n' "$$command"; \
	    bin/kubestatus $$command || exit; done

demo-live: ## Show a wait on a throwaway control plane
	@scripts/setup build cluster
	@$(MAKE) $(BUILD_FLAGS) LUA=lua5.4
	@lua5.4 examples/live_demo.lua

bench: ## Measure against the peers (ONLY="scan list" for some parts, INPUT=FILE for your pods)
	@scripts/setup test bench
	@for lua in lua5.4 luajit; do $(MAKE) $(BUILD_FLAGS) LUA=$$lua || exit; done
	@$(MAKE) --no-print-directory --silent build/bench/measure build/bench/simdjson_peer
	@INPUT="$(INPUT)" lua5.4 bench/run.lua $(ONLY)

build/bench/measure: bench/measure.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE -O2 $(WARNINGS) $< -o $@

# On-Demand picks its vector code when it is compiled, so this gives it the machine's best.
build/bench/simdjson_peer: bench/simdjson_peer.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O3 -DNDEBUG -march=native $< -lsimdjson -o $@
