# `make` only builds. `make help` lists the rest.

LUA    ?= lua5.4
# Only csrc/bind depends on the Lua, so the usual builds share the other objects.
COMMON := $(or $(COMMON),$(BUILD),build/common)
BUILD  ?= build/$(notdir $(LUA))
CFLAGS ?= -O2 -g

WARNINGS   := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wmissing-prototypes \
              -Werror=implicit-function-declaration
LIBRARIES  := libcurl yaml-0.1 zlib
# pkg-config finds Lua's headers by the interpreter's name, unless LUA_INCDIR says where they are.
PACKAGES   := $(if $(LUA_INCDIR),,$(notdir $(LUA))) $(LIBRARIES)
SOURCES    := $(wildcard csrc/*/*.c csrc/*/*/*.c)
OBJECTS    := $(patsubst csrc/%.c,$(BUILD)/objects/%.o,$(filter csrc/bind/%,$(SOURCES))) \
              $(patsubst csrc/%.c,$(COMMON)/objects/%.o,$(filter-out csrc/bind/%,$(SOURCES))) \
              $(COMMON)/objects/page.o
MODULE     := $(BUILD)/kubestatus/core.so
ARCHIVE    := $(BUILD)/libkubestatus.a
ALL_CFLAGS  = -std=c11 -D_GNU_SOURCE -fPIC -fno-plt -fvisibility=hidden -Icsrc $(WARNINGS) \
              $(LUA_INCDIR:%=-I%) $(shell pkg-config --cflags $(PACKAGES)) $(CPPFLAGS) $(CFLAGS)
ALL_LDLIBS  = $(shell pkg-config --libs $(LIBRARIES)) -pthread $(LDLIBS)

ifeq ($(shell uname -s),Darwin)
SHARED := -bundle -undefined dynamic_lookup
ALL_LDLIBS += -liconv
else
# A name lookup's thread can outlive the Lua state, so the code it runs must stay mapped.
SHARED := -shared -Wl,-z,nodelete
endif

.PHONY: build static clean help libraries

build: $(MODULE) ## Build the C module (LUA=luajit or LUA=lua5.3 for another Lua)

$(MODULE): $(OBJECTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(SHARED) $(CFLAGS) $(LDFLAGS) $^ $(ALL_LDLIBS) -o $@.tmp && mv $@.tmp $@

static: $(ARCHIVE) ## Build the C module as an archive, for a program that embeds Lua

$(ARCHIVE): $(OBJECTS)
	@echo "archive $@"
	@rm -f $@ && $(AR) qcs $@ $^

define compile
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@
endef

$(BUILD)/objects/bind/%.o: csrc/bind/%.c | libraries
	$(compile)

$(COMMON)/objects/%.o: csrc/%.c | libraries
	$(compile)

$(COMMON)/objects/page.o: $(COMMON)/page.c | libraries
	$(compile)

# The fixed parts of the HTML page, as arrays of characters: C limits the length of a string.
$(COMMON)/page.c: $(wildcard csrc/render/page/*)
	@mkdir -p $(@D)
	@{ echo '#include "render/page.h"'; echo 'const ks_page_file ks_page_files[] = {'; \
	    for file in $^; do \
	        echo "{\"$${file##*/}\", (const char[]){"; \
	        od -An -v -to1 $$file | sed "s/[0-7][0-7]*/'\\\\&',/g"; \
	        echo '0}},'; \
	    done; echo '{0}};'; } >$@.tmp && mv $@.tmp $@

libraries:
	@pkg-config --exists $(PACKAGES) || { \
	    echo "Headers are missing for one of: $(strip $(PACKAGES)). 'make setup' installs them." >&2; \
	    exit 1; }

clean: ## Remove everything that was built
	rm -rf build

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

include $(sort $(wildcard mk/*.mk packaging/*.mk))
-include $(OBJECTS:.o=.d)
