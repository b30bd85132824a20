# The specs under Wine. Those in tests/spec and files_spec.lua run there; the other two here drive
# the Windows programs from Linux. Logs are in build/windows/spec.

.PHONY: test-windows test-windows-specs test-windows-guides

ifeq ($(SYSTEM),windows)
$(BUILD)/interpreter.exe: $(BUILD)/tests/windows/interpreter_windows.o $(BUILD)/resources.o \
		$(filter-out %/lua/main.o,$(COMMAND_OBJECTS)) $(BUILD)/lua54.dll
	@echo "link $@"
	@$(LINK) -Wl,--stack,8388608
else

WINE_SPECS ?= $(SPECS) tests/windows/files_spec.lua tests/windows/console_spec.lua
WINE_LOGS = $(foreach spec,$(WINE_SPECS),$(WINDOWS_BUILD)/spec/$(notdir $(spec:.lua=.log)))
WINE_LUA = Z:/usr/share/lua/5.4
WINEPREFIX ?= $(abspath $(BUILD))/wine
IN_WINE = WINEPREFIX=$(WINEPREFIX) WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8 \
	TOUSLE_SUITE=$(*F)

test-windows: ## run the specs, the guides and the viewer under Wine
	@$(MAKE) --no-print-directory test-windows-specs
	@$(MAKE) --no-print-directory test-windows-guides
	@$(MAKE) --no-print-directory test-windows-viewer

# wine_specs LOGS: runs them on a display of their own with Wine kept awake, sums them, and lists what was skipped.
define wine_specs
	@mkdir -p $(WINEPREFIX) && rm -f $(1) $(1:=.failed) && export $(IN_WINE) && wineserver -w && \
		xvfb-run -a -s '-screen 0 1280x800x24 -nolisten tcp -noreset' sh -c \
		'{ wineserver -p30; wine wineboot; } > /dev/null 2>&1 < /dev/null; "$$@"; made=$$?; wineserver -k; exit $$made' \
		sh $(MAKE) --no-print-directory $(1)
	@awk '/^Pending -> / { getline name; getline why; print "skipped: " name (why ~ /: / ? " (" why ")" : "") } \
		/^[0-9]+ success(es)? \/ / { good += $$1; bad += $$4; errors += $$7; skipped += $$10 } \
		END { printf "%d successes / %d failures / %d errors / %d pending\n", good, bad, errors, skipped }' $(1)
	@! ls $(1:=.failed) 2> /dev/null | grep .
endef

test-windows-specs: all windows-programs ## run the specs under Wine; WINE_SPECS='FILE...' chooses some
	@+$(WINDOWS_MAKE) $(WINDOWS_BUILD)/interpreter.exe
	+$(call wine_specs,$(WINE_LOGS))

test-windows-guides: all windows ## follow the guides from the unzipped download, under Wine and on Linux
	+$(call wine_specs,$(WINDOWS_BUILD)/spec/guides_spec.log)

wine_log = @mkdir -p $(@D) && $(IN_WINE) $(1) > $@ 2>&1 < /dev/null || { sed 's/^/    /' $@; touch $@.failed; }; \
	echo "$*: $$(grep -E '^[0-9]+ success' $@)"

$(WINDOWS_BUILD)/spec/%.log:
	$(call wine_log,TOUSLE_BUILD=Z:$(abspath $(WINDOWS_BUILD)) LUA_PATH='$(WINE_LUA)/?.lua;$(WINE_LUA)/?/init.lua' \
		wine $(WINDOWS_BUILD)/interpreter.exe tests/windows/busted.lua $(wildcard tests/spec/*/$*.lua tests/windows/$*.lua))

$(WINDOWS_BUILD)/spec/console_spec.log $(WINDOWS_BUILD)/spec/guides_spec.log: $(WINDOWS_BUILD)/spec/%.log:
	$(call wine_log,TOUSLE_BUILD=$(abspath $(BUILD)) TOUSLE_ZIP=$(WINDOWS_DOWNLOAD) TOUSLE_EXE=$(WINDOWS_BUILD)/tousle.exe \
		$(if $(findstring console,$*),LUA_PATH='/usr/share/lua/5.4/?.lua;;') $(LUA) $(BUSTED) tests/windows/$*.lua)
endif
