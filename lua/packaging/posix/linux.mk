# The Linux download: this build's objects, linked again so that they need only the C library.

LINUX_PLATFORM = linux-$(subst aarch64,arm64,$(subst x86_64,x64,$(shell uname -m)))
LINUX_DOWNLOAD = $(BUILD)/tousle-$(VERSION)-$(LINUX_PLATFORM).tar.gz
LINUX_PROGRAMS = $(BUILD)/downloads/linux
LINUX_LIBRARIES := $(call libraries,linux)
LINUX_FILES = $(addprefix $(LINUX_PROGRAMS)/,bin/tousle lib/libtousle_player.so lib/libassimp.so.5 \
	lib/lua/5.4/tousle/viewer.so)

.PHONY: linux

linux: $(LINUX_FILES) $(BUILD)/tousle ## build the Linux download, as build/tousle-VERSION-linux-x64.tar.gz
	@cp $(LINUX_LIBRARIES)/bin/*.so $(LINUX_PROGRAMS)/lib
	@cp -L $(foreach name,libglfw.so.3 libepoxy.so.0 libstb.so.0,$(shell $(CC) -print-file-name=$(name))) \
		$(LINUX_PROGRAMS)/lib/lua/5.4/tousle
	@cp core/player/tousle_player.h $(LINUX_PROGRAMS)/include
	@ln -sf libtousle_player.so $(LINUX_PROGRAMS)/lib/libtousle_player.so.1
	$(call download,$(LINUX_PROGRAMS),$(LINUX_PLATFORM),tar.gz,libedit-dev libncurses-dev libbsd-dev libmd-dev)

# alone FLAGS, STATIC: what is linked in stays hidden, so a driver or a host that uses newer releases
# of the same libraries gets its own.
define alone
	@mkdir -p $(@D) $(LINUX_PROGRAMS)/include && echo "link $@"
	@$(CXX) -s -o $@ $(filter %.o %.a,$^) $(1) -L$(LINUX_LIBRARIES)/lib -Wl,-Bstatic $(2) -Wl,-Bdynamic \
		-static-libstdc++ -static-libgcc -Wl,--gc-sections,--as-needed,--disable-new-dtags -lresolv -pthread
endef
HIDDEN = -shared -Wl,--exclude-libs,ALL
OWN_PATH = -Wl,-rpath,'$$ORIGIN'
WHOLE = -Wl,--whole-archive $(1) -Wl,--no-whole-archive

$(LINUX_FILES): $(LINUX_LIBRARIES)/done

# C modules, such as the viewer, take Lua from the command.
$(LINUX_PROGRAMS)/bin/tousle: $(COMMAND_OBJECTS)
	$(call alone,$(OWN_PATH)/../lib -Xlinker --export-dynamic-symbol='lua*',$(call WHOLE,-llua5.4) \
		-losdCPU -lmeshoptimizer -lcjson -lpng16 -lz -lxxhash -lzstd -ledit -ltinfo -lbsd -lmd)

$(LINUX_PROGRAMS)/lib/libtousle_player.so: $(PLAYER_OBJECTS)
	$(call alone,$(subst $(@F),$(@F).1,$(PLAYER_LDFLAGS)),-lcjson -lxxhash -lzstd)

$(LINUX_PROGRAMS)/lib/libassimp.so.5:
	$(call alone,-shared -Xlinker --exclude-libs=libz.a:libstdc++.a,$(call WHOLE,-lassimp) -lz)

$(LINUX_PROGRAMS)/lib/lua/5.4/tousle/viewer.so: $(VIEWER_OBJECTS)
	$(call alone,$(HIDDEN) $(OWN_PATH) $(call libs,$(VIEWER_PACKAGES)))
