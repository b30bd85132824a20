# On Arm64, a system's OpenSubdiv, meshoptimizer and assimp fuse multiplications with additions, which
# changes their results. So `make setup` compiles them again from their source packages (unfused.mk),
# and the core then holds that copy. UNFUSED=0 keeps the system's.

MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
UNFUSED ?= $(if $(filter aarch64%linux-gnu,$(MACHINE)),1,0)

.PHONY: unfused

ifeq ($(UNFUSED),1)
UNFUSED_VERSIONS := $(firstword $(shell dpkg-query -W libosd-dev libmeshoptimizer-dev libassimp-dev 2>/dev/null \
	| cat - lua/packaging/libraries.mk lua/packaging/arm/unfused.mk | cksum))
UNFUSED_FOLDER := $(or $(DOWNLOADS_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tousle-downloads)/unfused-$(MACHINE)-$(UNFUSED_VERSIONS)
UNFUSED_MAKE = $(MAKE) --no-print-directory -f $(CURDIR)/lua/packaging/arm/unfused.mk FOR=linux S=sources CC='$(CC)'

unfused:
	+@mkdir -p $(UNFUSED_FOLDER) && cd $(UNFUSED_FOLDER) && exec 9> lock && flock 9 && if [ ! -f unfused.o ]; then \
		OWN_RELEASE=1 sh $(CURDIR)/lua/packaging/sources.sh sources assimp meshoptimizer opensubdiv && \
		$(UNFUSED_MAKE) prepare && $(UNFUSED_MAKE) unfused.o && \
		rm -rf sources objects lib include private headers; fi

ifneq ($(wildcard $(UNFUSED_FOLDER)/unfused.o),)
CORE += $(UNFUSED_FOLDER)/unfused.o
PACKAGES += zlib
LIBS += -lz
$(CORE_BUILD)/core/io/scene/assimp.o: $(UNFUSED_FOLDER)/unfused.o
$(CORE_BUILD)/core/io/scene/assimp.o: FLAGS += -DTSL_ASSIMP_LINKED
else ifeq ($(MAKELEVEL)$(filter setup unfused,$(MAKECMDGOALS)),0)
$(info Until you run 'make setup', FBX, subdivision and modelled cards may differ slightly from other systems'.)
endif
else
unfused:
	@:
endif
