# Checks game hair against other programs. NPM is a folder in which gltf-validator, three and
# @pixiv/three-vrm-springbone are installed.

# For each clip, the most error that fitted springs may have, as a share of that of the format's
# defaults. The aim is 0.5. `shake` misses it (docs/game.md), so its limit only keeps it from worsening.
SPRING_LIMITS ?= nod=0.5 walk=0.5 shake=0.72
NPM ?= $(BUILD)/npm
GAME = $(abspath $(BUILD))/game

.PHONY: interop-game interop-springs

interop-game: all ## give game hair to the glTF validator, three.js, Blender, Godot and glslang; set NPM
	@rm -rf $(GAME)
	$(BUILD)/tousle tests/interop/game_files.lua out=$(GAME)
	node tests/interop/game_check.mjs $(abspath $(NPM)) $(GAME)
	node tests/interop/game_browser.mjs $(abspath $(NPM)) $(GAME)/web
	b=$$(command -v blender) && PATH=/usr/bin:/bin "$$b" -b --factory-startup --python-exit-code 1 \
		-P tests/interop/game_blender.py -- $(GAME) > $(GAME)/blender.log; \
		status=$$?; grep '^Blender.*files' $(GAME)/blender.log; exit $$status
	@printf 'config_version=4\n' > $(GAME)/project.godot && cp tests/interop/game_godot.gd $(GAME)
	@rm $(GAME)/*/hair*.png $(GAME)/head.obj # importing them would only take time
	@# Godot 3.2's editor does not always quit, so it is stopped once every file is imported.
	@cd $(GAME); timeout 600 godot3-server --path . -e -q > godot.log 2>&1 & editor=$$!; \
		count() { find . -name "$$1" | wc -l; }; \
		while kill -0 $$editor 2> /dev/null && [ $$(count '*.glb-*.md5') -lt $$(count '*.glb') ]; \
		do sleep 1; done; kill $$editor 2> /dev/null; wait
	cd $(GAME) && timeout 300 godot3-server --path . -s game_godot.gd 2> inspect.log
	@printf '%s\n' '#include "unreal/hair.ush"' 'float4 main(float3 p : POSITION) : SV_Position' \
		'{ return float4(TousleOffset(p, p, p, p.xy, p.xyzz, p.xxyz), tousle_light(p, p, p, p, 0, 1).x); }' \
		> $(GAME)/main.hlsl
	glslangValidator -D -V -S vert -e main -o $(GAME)/main.spv $(GAME)/main.hlsl
	$(CXX) -std=c++17 -Wall -Werror -fsyntax-only -include $(GAME)/unreal/hair_sway.h -x c++ /dev/null

interop-springs: all ## play fitted spring bones in three-vrm; set NPM
	@mkdir -p $(GAME)
	$(BUILD)/tousle tests/interop/spring_files.lua out=$(GAME)
	node tests/interop/spring_check.mjs $(abspath $(NPM)) $(GAME)/bob $(SPRING_LIMITS)
