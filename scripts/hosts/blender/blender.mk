# The Blender add-on's zip, with this system's libraries. Each download holds one that needs none.

ADDON = $(BUILD)/tousle-blender.zip
ADDON_BUILD = $(BUILD)/addon/programs

.PHONY: blender-addon cycles-picture

blender-addon: $(ADDON) ## build the Blender add-on, as build/tousle-blender.zip

# These two find the libraries that are packed with them, and so do those libraries.
PACKED_PATH = -s -Wl,--as-needed,--disable-new-dtags,-rpath,'$$ORIGIN/../lib'

$(ADDON_BUILD)/bin/tousle $(ADDON_BUILD)/lib/libtousle_player.so: private LDFLAGS += $(PACKED_PATH)

$(ADDON_BUILD)/bin/tousle: $(COMMAND_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) $(call libs,$(LUA))

$(ADDON_BUILD)/lib/libtousle_player.so: $(PLAYER_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,--exclude-libs,ALL,-z,nodelete

$(ADDON): $(ADDON_BUILD)/bin/tousle $(ADDON_BUILD)/lib/libtousle_player.so $(shell find lua/tousle scripts -type f)
	@sh scripts/hosts/blender/pack.sh $(ADDON_BUILD) $(abspath $@) $(VERSION) $(LINUX_PLATFORM)
	@echo "wrote $@"

BLENDER ?= blender

cycles-picture: $(ADDON) ## draw docs/images/cycles.jpg with the add-on, in the Blender that BLENDER names
	BLENDER_USER_RESOURCES=$(abspath $(BUILD))/addon/settings $(BLENDER) -b --factory-startup --python-exit-code 1 \
		-P docs/cycles.py -- $(abspath $(ADDON) docs/images/cycles.jpg)
