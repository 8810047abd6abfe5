# The programs of spec/systems/arm.lua, for 64-bit Arm and for this machine.

ARM_CC ?= aarch64-linux-gnu-gcc

ARM          := build/versions/arm
NATIVE       := build/versions/native
# Only libc is there for Arm, so this is the C that needs no other library.
PURE_SOURCES := $(filter-out csrc/bind/% csrc/io/% csrc/decode/yaml% csrc/store/% csrc/wait/%,$(SOURCES)) \
                $(wildcard spec/fuzz/*.c)
PURE_CFLAGS  := -std=c11 -D_GNU_SOURCE -Icsrc -O2 $(WARNINGS) -Werror

.PHONY: arm-programs

arm-programs: $(ARM)/skippers $(ARM)/digests $(NATIVE)/digests

$(ARM)/skippers: $(ARM)/spec/systems/skippers.o $(ARM)/csrc/decode/skip.o
	@$(ARM_CC) -static $^ -o $@

$(ARM)/digests: $(ARM)/spec/systems/digests.o $(PURE_SOURCES:%.c=$(ARM)/%.o)
	@$(ARM_CC) -static $^ -o $@

$(NATIVE)/digests: $(NATIVE)/spec/systems/digests.o $(PURE_SOURCES:%.c=$(NATIVE)/%.o)
	@$(CC) $^ -o $@

$(ARM)/%.o: %.c
	@mkdir -p $(@D)
	@$(ARM_CC) $(PURE_CFLAGS) -MMD -MP -c $< -o $@

$(NATIVE)/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(PURE_CFLAGS) -MMD -MP -c $< -o $@

-include $(wildcard $(foreach folder,$(ARM) $(NATIVE),$(folder)/*/*/*.d $(folder)/*/*/*/*.d))
