# The USD file-format plug-in, built against the OpenUSD that is installed under USD.

USD_PLUGIN = $(BUILD)/usd
USD_FLAGS ?= -isystem "$(USD)/include" $(addprefix -isystem ,$(wildcard $(USD)/include/python3*))
USD_LIBS ?= -L"$(USD)/lib" $(addprefix -lusd_,sdf tf vt gf work) \
	$(if $(wildcard $(USD)/lib/libusd_python.so),-lusd_python)

.PHONY: usd-plugin usd-prefix

usd-plugin: $(addprefix $(USD_PLUGIN)/,usdTousle.so plugInfo.json) ## build the USD plug-in in build/usd; USD=PREFIX names OpenUSD
	@echo "set PXR_PLUGINPATH_NAME=$(abspath $(USD_PLUGIN))"

# It changes only with the settings, so that another OpenUSD gets a fresh build.
$(USD_PLUGIN)/settings: usd-prefix
	@test -f "$(USD)/include/pxr/pxr.h" || { echo "USD=PREFIX must name a folder that has include/pxr/pxr.h" >&2; exit 1; }
	@mkdir -p $(@D) && echo '$(USD_FLAGS) $(USD_LIBS)' > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(USD_PLUGIN)/file_format.o: scripts/hosts/usd/file_format.cpp core/player/tousle_player.h $(USD_PLUGIN)/settings
	@echo "c++  $<"
	@$(CXX) -std=c++17 -fPIC -pthread -Wall -Wextra -Wno-unused-parameter -Wno-deprecated $(if $(WERROR),-Werror) \
		-Icore/player $(USD_FLAGS) $(CFLAGS) -c $< -o $@

# The folder holds its own copy of the player, so it can be moved.
$(USD_PLUGIN)/usdTousle.so: $(USD_PLUGIN)/file_format.o $(PLAYER).1
	@echo "link $@"
	@install $(PLAYER).1 $(@D)
	@$(CXX) $(LDFLAGS) -shared -pthread -o $@ $^ $(USD_LIBS) -Wl,-rpath,'$$ORIGIN'

$(USD_PLUGIN)/plugInfo.json: scripts/hosts/usd/plugInfo.json
	@install -D -m 644 $< $@
