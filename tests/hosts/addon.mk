# The Blender add-on in Debian 13's Blender, which changes too little to break CI.

TRIXIE ?= /var/tmp/tousle-trixie

.PHONY: test-blender

bench check-hosts: $(ADDON)

test-blender: all $(ADDON) ## test the add-on in Debian 13's Blender, set up in the folder TRIXIE; ONLY chooses tests
	@SUITE=trixie sh tests/hosts/run "$(TRIXIE)" $(abspath $(BUILD)) addon
