.PHONY: test-dynamics

test-dynamics: all ## run four styles under three presets through ten motions; ONLY=pattern GUIDES=count
	$(BUILD)/tousle tests/dynamics/matrix.lua "only=$$ONLY" "guides=$${GUIDES:-0}"
