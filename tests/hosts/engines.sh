#!/bin/sh
# Game hair in Godot 4, in both renderers, and as FBX beside GLB in Godot and Blender.
# packages: godot blender python3-numpy xvfb xauth mesa-vulkan-drivers libgl1-mesa-dri libgl1 libegl1
set -eu
here=$PWD/tests/hosts/engines
"$TOUSLE" "$here/files.lua" out="$OUT"
sh "$here/godot" "$OUT" checks.gd forward_plus gl_compatibility
inside blender -b --factory-startup --python-exit-code 1 -P "$here/blender.py" -- "$OUT" > "$OUT/blender.log" 2>&1 \
  || { tail -20 "$OUT/blender.log"; exit 1; }
grep '^ok' "$OUT/blender.log"
