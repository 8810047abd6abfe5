# Set-up, specs and static checks.

LUAS       := lua5.4 luajit lua5.3
BUILDS     := build
SANITIZERS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
PORTABLE   := LUA=lua5.4 CPPFLAGS="$(CPPFLAGS) -DKS_PORTABLE"
# Parallel unless the caller has chosen a number of jobs.
BUILD_FLAGS = --no-print-directory --silent $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) build

.PHONY: setup builds test test-versions test-node record-node lint format sanitize

setup: ## Install what the build needs
	@scripts/setup build

# One for each Lua, and a portable one.
builds:
	@for lua in $(LUAS); do \
	    $(MAKE) $(BUILD_FLAGS) LUA=$$lua BUILD=$(BUILDS)/$$lua COMMON=$(BUILDS)/common || exit; done
	@$(MAKE) $(BUILD_FLAGS) $(PORTABLE) BUILD=$(BUILDS)/portable

test: ## Install what is missing, and run the specs on Lua 5.4, LuaJIT and Lua 5.3
	@scripts/setup test
	@$(MAKE) --no-print-directory builds
	@scripts/test

test-versions: ## Run specs on other libcurls, an older Kubernetes and Arm (ONLY="arm gnutls" for some)
	@scripts/setup versions
	@scripts/test-versions $(ONLY)

test-node: ## Run scenes on a real kubelet in qemu (TAG=smoke for a few)
	@scripts/setup node
	@$(MAKE) $(BUILD_FLAGS) LUA=lua5.4
	@SCENE_TAG='$(TAG)' scripts/spec spec/node/live.lua

record-node: ## Record afresh the scenes that the specs replay (ONLY="job-oom healthy" for some)
	@scripts/setup node
	@LUA_PATH='./?.lua;;' lua5.4 spec/node/record.lua $(ONLY)

lint: ## Check warnings, formatting and types
	@scripts/setup lint
	@$(MAKE) --no-print-directory builds BUILDS=build/lint CFLAGS="-O2 -Werror"
	@scripts/lint

format: ## Rewrite C and Lua in the project's style
	@scripts/setup lint
	@scripts/lint --format

sanitize: ## Run the specs under AddressSanitizer and UndefinedBehaviorSanitizer
	@scripts/setup test
	@$(MAKE) $(BUILD_FLAGS) LUA=lua5.4 BUILD=build/asan CC=gcc CFLAGS="$(SANITIZERS)"
	@scripts/test sanitizers
