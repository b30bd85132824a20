# Checks our USD against OpenUSD itself. USD_PYTHON has the pxr module, with usdcat beside it.

USD_PYTHON ?= python3

.PHONY: interop interop-usd-plugin

interop: all ## exchange files with OpenUSD; set USD_PYTHON
	@rm -rf $(BUILD)/interop
	PATH="$(dir $(shell command -v $(USD_PYTHON))):$$PATH" $(USD_PYTHON) tests/interop/usd_check.py \
		$(abspath $(BUILD)/tousle) $(BUILD)/interop

interop-usd-plugin: all usd-plugin ## play shots through the USD plug-in, and draw one; set USD
	@rm -rf $(BUILD)/interop-plugin
	PATH="$(USD)/bin:$$PATH" PXR_PLUGINPATH_NAME=$(abspath $(USD_PLUGIN)) "$(USD)/bin/python" \
		tests/interop/usd_plugin_check.py $(abspath $(BUILD)/tousle) $(abspath $(BUILD))/interop-plugin
