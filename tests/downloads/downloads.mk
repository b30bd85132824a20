# The downloads, unpacked and used as a newcomer would, and a bare Debian.

DOWNLOAD_TESTS = $(abspath $(BUILD))/downloads/tests
EXPECTED = $(DOWNLOAD_TESTS)/expected.txt

.PHONY: test-debian test-windows-download test-windows-viewer

ifeq ($(SYSTEM),posix)
$(EXPECTED): $(BUILD)/hashes.txt
	@mkdir -p $(@D) && { cat $<; $(BUILD)/tousle tests/downloads/maps.lua; } > $@

SUITE ?= trixie
test-debian: $(if $(DOWNLOAD),linux $(EXPECTED)) ## set up, run the demo and read files on a bare Debian SUITE; TESTS=all for every test; DOWNLOAD=1 tries that first
	@DOWNLOAD=$(if $(DOWNLOAD),$(abspath $(LINUX_DOWNLOAD))) EXPECTED=$(EXPECTED) sh .ci/debian $(SUITE) $(TESTS)

$(DOWNLOAD_TESTS)/play: tests/downloads/play.c $(PLAYER)
	@mkdir -p $(@D) && $(CC) -Icore/player $< -o $@ -L$(CORE_BUILD) -ltousle_player -Wl,-rpath,$(abspath $(CORE_BUILD))

WITH_WINDOWS_DOWNLOAD = WINEPREFIX=$(WINEPREFIX) TOUSLE_BUILD=$(abspath $(BUILD)) \
	sh tests/downloads/windows.sh $(abspath $(WINDOWS_DOWNLOAD)) $(DOWNLOAD_TESTS)

test-windows-download: windows $(EXPECTED) $(DOWNLOAD_TESTS)/play ## unzip it, and compare its results under Wine with this build's
	@$(WITH_WINDOWS_DOWNLOAD) results

test-windows-viewer: all windows ## go by mouse from a character to an export, in the unzipped viewer under Wine
	@BUSTED='$(LUA) $(BUSTED)' xvfb-run -a -s '-screen 0 1280x800x24 -nolisten tcp -noreset' \
		env $(WITH_WINDOWS_DOWNLOAD) viewer
endif
