# The Windows download. Its programs are cross-compiled in $(BUILD)/windows, by a second make that has
# SYSTEM=windows.

WINDOWS = lua/packaging/windows
WINDOWS_BUILD = $(BUILD)/windows
WINDOWS_DOWNLOAD = $(BUILD)/tousle-$(VERSION)-windows-x64.zip
WINDOWS_PROGRAMS = $(BUILD)/downloads/windows
WINDOWS_LIBRARIES := $(call libraries,windows)
WINDOWS_MAKE = $(MAKE) --no-print-directory SYSTEM=windows BUILD=$(WINDOWS_BUILD) LIBRARIES=$(WINDOWS_LIBRARIES)
WINDOWS_DLLS = $(addsuffix .dll,libassimp libjpeg libOpenEXR libOpenEXRCore libstb libtiff lua54 tousle_player)

.PHONY: icon windows windows-libraries windows-programs

ifeq ($(SYSTEM),posix)
windows-libraries: $(WINDOWS_LIBRARIES)/done

windows-programs: windows-libraries ## build tousle.exe and its DLLs in build/windows
	@+$(WINDOWS_MAKE) all

# put FILES, FOLDER: without their symbols.
put = mkdir -p $(WINDOWS_PROGRAMS)/$(2) && for file in $(1); do SOURCE_DATE_EPOCH=0 x86_64-w64-mingw32-strip \
	-o "$(WINDOWS_PROGRAMS)/$(2)/$${file\#\#*/}" $(WINDOWS_BUILD)/$$file || exit 1; done

windows: windows-programs $(BUILD)/tousle ## build the Windows download, as build/tousle-VERSION-windows-x64.zip
	@rm -rf $(WINDOWS_PROGRAMS)
	@$(call put,tousle.exe $(WINDOWS_DLLS),bin)
	@$(call put,lib/tousle/viewer.dll,lib/lua/5.4/tousle)
	@cp $(WINDOWS_BUILD)/launcher.exe "$(WINDOWS_PROGRAMS)/Tousle Viewer.exe"
	@cp $(WINDOWS_BUILD)/tousle_player.lib $(WINDOWS_BUILD)/tousle_player.def $(WINDOWS_PROGRAMS)/lib
	@install -D -m 644 -t $(WINDOWS_PROGRAMS)/include core/player/tousle_player.h
	$(call download,$(WINDOWS_PROGRAMS),windows-x64,zip,mingw-w64-common)

icon: ## cut the Windows programs' icon from a picture in docs/gallery; needs ImageMagick
	convert docs/gallery/ringlets.jpg -crop 400x400+0+0 +repage \( -size 400x400 xc:black -fill white \
		-draw 'roundrectangle 0,0,399,399,80,80' \) -alpha off -compose CopyOpacity -composite \
		-define icon:auto-resize=64,48,32,16 $(WINDOWS)/icon.ico
else

all: $(addprefix $(BUILD)/,$(WINDOWS_DLLS) launcher.exe)

$(filter %.avx2.o %.avx512.o,$(CORE)): $(WINDOWS)/toolchain.mk

$(BUILD)/%.dll: $(LIBRARIES)/bin/%.dll
	@mkdir -p $(@D) && cp $< $@

# Each DLL has a maths library of its own, so these two are given ours. Lua is a DLL so that C
# modules, such as the viewer, can link to it. It opens files through the platform layer.
$(BUILD)/lua54.dll: $(LIBRARIES)/lib/liblua.a $(BUILD)/core/base/platform/files_windows.o $(BUILD)/$(WINDOWS)/stdio_windows.o
$(BUILD)/lua54.dll: private override LDFLAGS += -Wl,--wrap=fopen,--wrap=fwrite,--wrap=remove,--wrap=rename
$(BUILD)/libassimp.dll: $(LIBRARIES)/lib/libassimp.a
$(BUILD)/lua54.dll $(BUILD)/libassimp.dll: $(BUILD)/lua/libm.o $(BUILD)/core/base/elementary.o
	@mkdir -p $(@D) && echo "link $@"
	@$(CXX) $(LDFLAGS) -shared -s -o $@ $(filter %.o,$^) \
		-Wl,--whole-archive $(filter %.a,$^) -Wl,--no-whole-archive -lz

$(BUILD)/tousle.exe $(BUILD)/lib/tousle/viewer.dll: $(BUILD)/lua54.dll

# The stack is Linux's size.
$(BUILD)/tousle.exe: $(BUILD)/resources.o $(BUILD)/$(WINDOWS)/fast_graphics.o
$(BUILD)/tousle.exe: private override LDFLAGS += -Wl,--stack,8388608

$(BUILD)/launcher.exe: $(BUILD)/$(WINDOWS)/launcher.o $(BUILD)/resources.o
	@echo "link $@"
	@$(CC) $(LDFLAGS) -s -mwindows -municode -o $@ $^ -lshlwapi

$(BUILD)/resources.o: $(addprefix $(WINDOWS)/,resources.rc manifest.xml icon.ico) core/tousle.h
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
