# libFuzzer targets for each parser, and the rules behind the readers. See docs/hardening.md.

FUZZ_CC      ?= clang
FUZZ_SECONDS ?= 300
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard spec/fuzz/targets/*.c)))

FUZZ         := build/fuzz
FUZZ_SUBJECT := $(filter-out csrc/bind/% csrc/io/%,$(SOURCES))
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/%.o,$(FUZZ_SUBJECT) $(wildcard spec/fuzz/*.c))
FUZZ_CFLAGS   = -std=c11 -D_GNU_SOURCE -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -Icsrc \
                $(SANITIZERS) $(shell pkg-config --cflags yaml-0.1 zlib)
FUZZ_PROGRAMS = $(FUZZ_TARGETS:%=$(FUZZ)/bin/%)

# $(call fuzz_each,FOLDER FOR NEW INPUTS,OPTIONS) runs one target at a time, quietly unless it fails.
define fuzz_each
	@for target in $(FUZZ_TARGETS); do \
	    mkdir -p $(1)/$$target; \
	    $(FUZZ)/bin/$$target $(2) -max_len=8192 -timeout=30 -dict=$(FUZZ)/seeds/words \
	        -artifact_prefix=$(FUZZ)/$$target- $(1)/$$target $(FUZZ)/seeds/$$target \
	        >$(FUZZ)/$$target.log 2>&1 || { tail -n 80 $(FUZZ)/$$target.log; exit 1; }; \
	    echo "$$target: $$(tail -n 1 $(FUZZ)/$$target.log)"; \
	done
endef

.PHONY: fuzz fuzz-smoke fuzz-build fuzz-programs

fuzz: fuzz-build ## Fuzz each reader for FUZZ_SECONDS (300) under ASan and UBSan
	$(call fuzz_each,$(FUZZ)/corpus,-max_total_time=$(FUZZ_SECONDS))

fuzz-smoke: fuzz-build ## Fuzz each reader briefly, from a fixed seed
	@rm -rf $(FUZZ)/smoke
	$(call fuzz_each,$(FUZZ)/smoke,-seed=1 -runs=10000)

fuzz-build:
	@scripts/setup fuzz
	@$(MAKE) $(BUILD_FLAGS:build=fuzz-programs)

fuzz-programs: $(FUZZ_PROGRAMS) $(FUZZ_OBJECTS)
	@mkdir -p $(patsubst spec/fuzz/targets/%.c,$(FUZZ)/seeds/%,$(wildcard spec/fuzz/targets/*.c))
	@LUA_PATH='lua/?.lua;;' lua5.4 spec/fuzz/seeds.lua $(FUZZ)/seeds $(FUZZ_SUBJECT)

$(FUZZ)/bin/%: spec/fuzz/targets/%.c $(FUZZ_OBJECTS)
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(FUZZ_CFLAGS) -fsanitize=fuzzer $^ $(shell pkg-config --libs yaml-0.1 zlib) -o $@

$(FUZZ)/%.o: %.c
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(FUZZ_CFLAGS) $(FUZZ_COVERAGE) -MMD -MP -c $< -o $@

# Only the product's branches should guide the search.
$(FUZZ)/csrc/%.o: FUZZ_COVERAGE := -fsanitize=fuzzer-no-link

-include $(FUZZ_OBJECTS:.o=.d)
