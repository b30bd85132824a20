# Checks of `tousle bake` that need other programs.

.PHONY: test-farm test-review

test-farm: all ## bake on a Slurm node on loopback (needs root, Slurm and munge)
	TOUSLE_BUILD=$(abspath $(BUILD)) sh tests/farm/slurm.sh $(LUA) /usr/bin/busted tests/farm/slurm_spec.lua

test-review: all ## read a review page and a playblast back (needs Chromium and ffmpeg)
	TOUSLE_BUILD=$(abspath $(BUILD)) $(LUA) /usr/bin/busted tests/farm/review_spec.lua
