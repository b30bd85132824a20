# Checks game hair against other programs. NPM is a folder in which gltf-validator, three and
# @pixiv/three-vrm-springbone are installed.

# For each clip, the most error that fitted springs may have, as a share of that of the format's
# defaults. The aim of 0.5 is not met (docs/game.md). These limits only keep the errors from worsening,
# and allow for how far they move with the groom's seed.
SPRING_LIMITS ?= nod=0.56 walk=0.59 shake=0.8
NPM ?= $(BUILD)/npm
GAME = $(abspath $(BUILD))/game

.PHONY: game-closeups interop-game interop-springs interop-styles

interop-game: all ## give game hair to the glTF validator, three.js, Blender and compilers; set NPM
	@rm -rf $(GAME)
	$(BUILD)/tousle tests/interop/game_files.lua out=$(GAME)
	node tests/interop/game_check.mjs $(abspath $(NPM)) $(GAME)
	node tests/interop/game_browser.mjs $(abspath $(NPM)) $(GAME) tests/interop/game_page.mjs
	b=$$(command -v blender) && PATH=/usr/bin:/bin "$$b" -b --factory-startup --python-exit-code 1 \
		-P tests/interop/game_blender.py -- $(GAME) > $(GAME)/blender.log; \
		status=$$?; grep '^Blender.*files' $(GAME)/blender.log; exit $$status
	@printf '%s\n' '#include "unreal/hair.ush"' 'float4 main(float3 p : POSITION) : SV_Position' \
		'{ return float4(TousleOffset(p, p, p, p.xy, p.xyzz, p.xxyz) + tousle_shade(p, p, p, p, p, p.xyzz, 1, 1), 1); }' \
		> $(GAME)/main.hlsl
	glslangValidator -D -V -S vert -e main -o $(GAME)/main.spv $(GAME)/main.hlsl
	$(CXX) -std=c++17 -Wall -Werror -fsyntax-only -include $(GAME)/unreal/hair_sway.h -x c++ /dev/null
	mcs -target:library -define:UNITY_EDITOR -nowarn:626 -out:$(GAME)/unity.dll $(GAME)/unity/*.cs \
		tests/interop/game_unity.cs

interop-styles: all ## give every stock style, on three rigged characters, to the glTF validator; set NPM
	@rm -rf $(GAME)-styles
	$(BUILD)/tousle tests/interop/game_styles.lua out=$(GAME)-styles
	node tests/interop/game_check.mjs $(abspath $(NPM)) $(GAME)-styles

interop-springs: all ## play fitted spring bones in three-vrm; set NPM
	@mkdir -p $(GAME)
	$(BUILD)/tousle tests/interop/spring_files.lua out=$(GAME)
	node tests/interop/spring_check.mjs $(abspath $(NPM)) $(GAME)/bob $(SPRING_LIMITS)

game-closeups: all ## draw styles as strands, in Godot and in three.js; set NPM, and DEBIAN as for check-hosts
	@mkdir -p $(BUILD)/hosts/engines
	@NPM=$(abspath $(NPM)) sh tests/hosts/run "$(DEBIAN)" $(abspath $(BUILD)) engines/closeups
