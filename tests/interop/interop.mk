# Checks our USD against OpenUSD itself. USD_PYTHON has the pxr module, with usdcat beside it.

USD_PYTHON ?= python3

.PHONY: interop

interop: all ## exchange files with OpenUSD; set USD_PYTHON
	@rm -rf $(BUILD)/interop
	PATH="$(dir $(shell command -v $(USD_PYTHON))):$$PATH" $(USD_PYTHON) tests/interop/usd_check.py \
		$(abspath $(BUILD)/tousle) $(BUILD)/interop
