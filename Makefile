# `make` only builds. `make help` lists the rest.

LUA    ?= lua5.4
BUILD  ?= build/$(LUA)
CFLAGS ?= -O2 -g

WARNINGS   := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wmissing-prototypes
LIBRARIES  := libcurl yaml-0.1
SOURCES    := $(wildcard csrc/*/*.c)
OBJECTS    := $(SOURCES:csrc/%.c=$(BUILD)/objects/%.o)
MODULE     := $(BUILD)/kubestatus/core.so
ALL_CFLAGS  = -std=c11 -D_GNU_SOURCE -fPIC -fvisibility=hidden -Icsrc $(WARNINGS) \
              $(shell pkg-config --cflags $(LUA) $(LIBRARIES)) $(CPPFLAGS) $(CFLAGS)
ALL_LDLIBS  = $(shell pkg-config --libs $(LIBRARIES)) -pthread $(LDLIBS)

ifeq ($(shell uname -s),Darwin)
SHARED := -bundle -undefined dynamic_lookup
else
# A name lookup's thread can outlive the Lua state, so the code it runs must stay mapped.
SHARED := -shared -Wl,-z,nodelete
endif

.PHONY: build clean help libraries

build: $(MODULE) ## Build the C module (LUA=luajit or LUA=lua5.3 for another Lua)

$(MODULE): $(OBJECTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(SHARED) $(CFLAGS) $(LDFLAGS) $^ $(ALL_LDLIBS) -o $@.tmp && mv $@.tmp $@

$(BUILD)/objects/%.o: csrc/%.c | libraries
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

libraries:
	@pkg-config --exists $(LUA) $(LIBRARIES) || { \
	    echo "Headers are missing for one of: $(LUA) $(LIBRARIES). 'make setup' installs them." >&2; \
	    exit 1; }

clean: ## Remove everything that was built
	rm -rf build

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

include $(sort $(wildcard mk/*.mk))
-include $(OBJECTS:.o=.d)
