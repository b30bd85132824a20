# `make` builds build/tousle and the Lua module. `make help` lists the other targets.

CFLAGS ?= -O2 -g
LUA ?= lua5.4

# LUA=luajit builds, tests or installs the same for LuaJIT. The core knows no Lua, so it is shared.
ifeq ($(LUA),luajit)
BUILD ?= build/luajit
override VIEWER = 0
endif
BUILD ?= build
CORE_BUILD = $(patsubst %/luajit,%,$(BUILD))

# Inner makes share these jobs, and -j on the command line overrides them.
ifeq ($(MAKELEVEL)$(findstring -j,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
endif

# `setup` installs what the rest of this file looks for, so other goals wait for a fresh make.
ifneq ($(and $(filter setup,$(MAKECMDGOALS)),$(filter-out setup,$(MAKECMDGOALS))),)
.PHONY: $(MAKECMDGOALS)
$(filter-out setup,$(MAKECMDGOALS)): setup
	@:
setup:
	@$(MAKE) --no-print-directory setup
	@$(MAKE) --no-print-directory $(filter-out setup,$(MAKECMDGOALS))
else

# A source file or folder whose name ends in posix or windows is built only for that system.
SYSTEM = posix
OTHER_SYSTEM = $(filter-out $(SYSTEM),posix windows)
sources = $(foreach file,$(wildcard $(1)),$(if $(findstring $(OTHER_SYSTEM)/,$(basename $(file))/),,$(file)))

PACKAGES = libcjson libedit libpng libxxhash libzstd
include lua/packaging/$(SYSTEM)/toolchain.mk
LIBS := $(call libs,$(PACKAGES)) -losdCPU -lmeshoptimizer $(SYSTEM_LIBS) -pthread

# Contraction into fused multiply-adds would make the bytes depend on the processor.
FLAGS := -std=gnu11 -D_GNU_SOURCE -fPIC -fvisibility=hidden -ffunction-sections -pthread \
	-ffp-contract=off -fno-math-errno -fno-strict-aliasing -fsigned-char \
	-Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers -Wno-psabi \
	$(if $(WERROR),-Werror) -Icore -Ilua $(call cflags,$(PACKAGES) $(LUA))

CORE_SOURCES := $(call sources,core/*/*.c core/*/*/*.c core/*/*/*/*.c)
CORE := $(patsubst %,$(CORE_BUILD)/%.o,$(basename $(CORE_SOURCES) $(wildcard core/*/*/*.cpp)))
BIND := $(patsubst %.c,$(BUILD)/%.o,$(call sources,lua/bind/*.c lua/bind/*/*.c))
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
CORE += $(patsubst %.c,$(CORE_BUILD)/%.avx2.o,$(shell grep -l '^TSL_KERNEL' $(CORE_SOURCES)))
CORE += $(patsubst %.c,$(CORE_BUILD)/%.avx512.o,$(shell grep -l 'TSL_PICK_WIDE\|TSL_WIDE_PASS' $(CORE_SOURCES)))
endif
include lua/packaging/arm/arm.mk
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(DROP_UNUSED) -o $@ $^ $(LIBS)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all bench clean demo docs gallery help setup test test-core test-specs

all: $(BUILD)/tousle$(EXE) ## build the command and the Lua module
ifeq ($(SYSTEM),posix)
all: $(BUILD)/lib/tousle/core.so $(BUILD)/library.luac
endif

$(BUILD)/library.luac: $(BUILD)/tousle $(shell find lua -name '*.lua')
	@$< lua/precompile.lua out=$@

COMMAND_OBJECTS = $(BUILD)/lua/main.o $(BUILD)/lua/libm.o $(BIND) $(CORE)
$(BUILD)/lua/libm.o: FLAGS += -fvisibility=default

$(BUILD)/tousle$(EXE): $(COMMAND_OBJECTS)
	@echo "link $@"
	@$(LINK) $(call libs,$(LUA))

$(BUILD)/lib/tousle/core.so: $(BIND) $(CORE)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(LINK) $(MODULE_LDFLAGS)

define compile
	@mkdir -p $(@D)
	@echo "cc   $<"
	@$(CC) $(FLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
endef

$(CORE_BUILD)/core/%.o: core/%.c
	$(compile)

%/exr_header.o %/exr_header.tidy: FLAGS += $(call cflags,OpenEXR)

$(BUILD)/%.o: %.c
	$(compile)

# Results on disk are filed under the code that made them, whichever system it was compiled for.
SOURCES := $(sort $(wildcard $(foreach folder,core core/* core/*/* lua lua/bind lua/bind/*,$(folder)/*.[ch] $(folder)/*.cpp)))
$(BUILD)/lua/bind/module.o: $(SOURCES)
%/bind/module.o %/bind/module.tidy: FLAGS += -DTSL_SOURCES='"$(shell cat $(SOURCES) | cksum)"'

# assimp is loaded when it is first needed, and must then be the version of its headers.
%/scene/assimp.o %/scene/assimp.tidy: FLAGS += \
	-DTSL_ASSIMP_VERSION=$(shell pkg-config --modversion assimp | tr . ,)

# Programs are linked as C, which lacks the runtime for that one check.
$(CORE_BUILD)/core/%.o: core/%.cpp
	@mkdir -p $(@D)
	@echo "c++  $<"
	@$(CC) -std=c++17 $(filter-out -std=%,$(FLAGS)) $(CFLAGS) -fno-sanitize=vptr -MMD -MP -c $< -o $@

# A file with kernels is compiled again for each vector path, and all but those kernels hidden (base/simd.h).
# GCC interleaves their independent chains only when asked.
SCHEDULE := $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),,-fschedule-insns -fsched-pressure)
$(CORE_BUILD)/%.avx2.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(FLAGS) $(SCHEDULE) $(CFLAGS) -mavx2 -DTSL_AVX2_COPY -MMD -MP -c $< -o $@
	@$(OBJCOPY) --wildcard --keep-global-symbol='*_avx2' $@

$(CORE_BUILD)/%.avx512.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(FLAGS) $(SCHEDULE) $(CFLAGS) -mavx512bw -mavx512dq -mavx512vl -DTSL_AVX512_COPY -MMD -MP -c $< -o $@
	@$(OBJCOPY) --wildcard --keep-global-symbol='*_avx512' $@

setup: ## install the Debian or Ubuntu packages that are missing
	@VIEWER=$(VIEWER) sh .ci/setup
	@! command -v apt-get > /dev/null || $(MAKE) --no-print-directory unfused \
		|| echo "Going on with this system's own OpenSubdiv, meshoptimizer and assimp." >&2

demo: all ## groom, simulate and draw; HEAD=file takes your own character
	@$(BUILD)/tousle examples/demo.lua out=$(BUILD)/demo "head=$$HEAD" "unit=$$UNIT"

# The spec files run side by side. A failing one shows its log.
BUSTED ?= /usr/bin/busted
SPECS ?= $(wildcard tests/spec/*/*_spec.lua)
SPEC_LOGS = $(patsubst tests/spec/%.lua,$(BUILD)/spec/%.log,$(SPECS))

test: test-core test-specs ## run the tests

test-specs: $(SPEC_LOGS)
	@awk '/^[0-9]+ success(es)? \/ / { good += $$1; bad += $$4; errors += $$7; skipped += $$10 } \
		END { printf "%d successes / %d failures / %d errors / %d pending\n", good, bad, errors, skipped }' \
		$(SPEC_LOGS)
	@! ls $(SPEC_LOGS:=.failed) 2> /dev/null | grep .

$(BUILD)/spec/%.log: tests/spec/%.lua all
	@mkdir -p $(@D) && rm -f $@.failed
	@TOUSLE_BUILD=$(abspath $(BUILD)) TOUSLE_SUITE=$(*F) $(LUA) $(BUSTED) $< > $@ 2>&1 \
		|| { sed 's/^/    /' $@; touch $@.failed; }
	@echo "$*: $$(grep -E '^[0-9]+ success' $@)"

test-core: $(BUILD)/core-tests
	@$(RUN) $<

$(BUILD)/core-tests: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/core/*.c)) $(CORE)
	@echo "link $@"
	@$(LINK) -lcmocka

bench: all ## time Tousle beside Blender; ONLY=pattern chooses rows
	@! pkg-config --exists luajit || $(MAKE) -s LUA=luajit BUILD=$(BUILD)/luajit
	@TOUSLE_BUILD=$(abspath $(BUILD)) $(BUILD)/tousle tests/bench/run.lua "only=$$ONLY"

docs: all ## write docs/reference.md and docs/api.txt from the declarations
	$(BUILD)/tousle tests/checks/api.lua > $(BUILD)/api.txt && mv $(BUILD)/api.txt docs
	$(BUILD)/tousle help --markdown > $(BUILD)/reference.md && mv $(BUILD)/reference.md docs

gallery: all ## draw the pictures in docs/gallery; needs ImageMagick
	$(BUILD)/tousle examples/gallery.lua out=$(BUILD)/gallery
	@mkdir -p docs/gallery
	@for style in $(basename $(notdir $(wildcard scripts/styles/*.lua))); do \
		convert $(BUILD)/gallery/$${style}_?.png +append -quality 78 -strip \
			docs/gallery/$$style.jpg || exit 1; \
	done
	montage $(foreach style,layered_1 twist_out_1 fade_1 french_braid_2 cornrows_1 ringlets_1, \
		$(BUILD)/gallery/$(style).png) -tile 3x -geometry +0+0 -quality 85 -strip docs/gallery/cover.jpg

clean: ## remove everything that was built
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/make \1\t\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 18

include core/player/player.mk
include viewer/viewer.mk
include lua/packaging/install.mk
include tests/dynamics/dynamics.mk
include tests/cards/cards.mk
include tests/farm/farm.mk
include scripts/hosts/blender/blender.mk
include lua/packaging/downloads.mk
include tests/arm/arm.mk
include tests/hosts/hosts.mk
include tests/hosts/addon.mk
include tests/windows/windows.mk
include tests/downloads/downloads.mk
include tests/checks/checks.mk
include docs/pictures.mk
-include tests/fuzz/fuzz.mk
-include tests/interop/game.mk
-include $(shell find $(CORE_BUILD)/core $(BUILD)/lua $(BUILD)/tests -name '*.d' 2>/dev/null)
endif
