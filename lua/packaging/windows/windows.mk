# The Windows programs, cross-compiled in $(BUILD)/windows by a second make that has SYSTEM=windows.

# Other people's source and its compiled libraries are kept here, for any number of checkouts.
DOWNLOADS_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tousle-downloads

WINDOWS = lua/packaging/windows
WINDOWS_BUILD = $(BUILD)/windows
WINDOWS_SOURCES = assimp cjson glfw3 imath imgui libepoxy libjpeg-turbo libpng1.6 libzstd lua5.4 \
	meshoptimizer openexr opensubdiv tiff xxhash
WINDOWS_LIBRARIES = $(DOWNLOADS_CACHE)/windows-$(firstword $(shell cksum $(WINDOWS)/libraries.mk))
WINDOWS_MAKE = $(MAKE) --no-print-directory SYSTEM=windows BUILD=$(WINDOWS_BUILD) LIBRARIES=$(WINDOWS_LIBRARIES)

.PHONY: windows-libraries windows-programs

ifeq ($(SYSTEM),posix)
windows-libraries:
	@command -v x86_64-w64-mingw32-g++-posix > /dev/null || { echo "First run: sh .ci/setup windows" >&2; exit 1; }
	@mkdir -p $(WINDOWS_LIBRARIES) && cd $(WINDOWS_LIBRARIES) && exec 9> ../lock && flock 9 && if [ ! -f done ]; then \
		sh $(CURDIR)/lua/packaging/sources.sh ../sources $(WINDOWS_SOURCES) && \
		$(MAKE) --no-print-directory -f $(CURDIR)/$(WINDOWS)/libraries.mk; fi

windows-programs: windows-libraries ## build tousle.exe and its DLLs in build/windows
	@+$(WINDOWS_MAKE) all
else

all: $(patsubst %,$(BUILD)/%.dll,libassimp libjpeg libOpenEXR libOpenEXRCore libstb libtiff tousle_player)

$(BUILD)/%.dll: $(LIBRARIES)/bin/%.dll
	@mkdir -p $(@D) && cp $< $@

# Each DLL has a maths library of its own, so these two are given ours. Lua is a DLL so that C
# modules, such as the viewer, can link to it.
$(BUILD)/lua54.dll: $(LIBRARIES)/lib/liblua.a
$(BUILD)/libassimp.dll: $(LIBRARIES)/lib/libassimp.a
$(BUILD)/lua54.dll $(BUILD)/libassimp.dll: $(if $(wildcard lua/libm.c),$(BUILD)/lua/libm.o $(BUILD)/core/base/elementary.o)
	@mkdir -p $(@D) && echo "link $@"
	@$(CXX) $(LDFLAGS) -shared -s -o $@ $(filter %.o,$^) \
		-Wl,--whole-archive $(filter %.a,$^) -Wl,--no-whole-archive -lz

$(BUILD)/tousle.exe $(BUILD)/lib/tousle/viewer.dll: $(BUILD)/lua54.dll

# The stack is Linux's size, for every thread.
$(BUILD)/tousle.exe: $(BUILD)/resources.o
$(BUILD)/tousle.exe: private override LDFLAGS += -Wl,--stack,8388608

$(BUILD)/resources.o: $(WINDOWS)/resources.rc $(WINDOWS)/manifest.xml core/tousle.h
	@mkdir -p $(@D)
	@$(TARGET)-windres -I$(WINDOWS) -DNUMBERS=$(shell echo $(VERSION).0 | tr . ,) -DVERSION='\"$(VERSION)\"' $< $@

$(BUILD)/tousle_player.def: core/player/tousle_player.h
	@mkdir -p $(@D)
	@{ echo LIBRARY tousle_player.dll; echo EXPORTS; \
		sed -n 's/^TSL_PLAYER_API .*\(tsl_player_[a-z_]*\)(.*/\1/p' $<; } > $@

$(BUILD)/tousle_player.dll: $(BUILD)/tousle_player.def $(BUILD)/$(WINDOWS)/stay_loaded.o $(PLAYER_OBJECTS)
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(DROP_UNUSED) -shared -o $@ $^ $(PLAYER_LIBS) $(SYSTEM_LIBS) \
		-Wl,--out-implib,$(BUILD)/tousle_player.lib
endif
