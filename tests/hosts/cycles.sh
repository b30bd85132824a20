#!/bin/sh
# Black, brown, red, blond and white hair under the same lights, in Cycles and in Tousle.
# packages: blender python3-numpy
set -eu
"$TOUSLE" tests/hosts/cycles_scenes.lua out="$OUT" head="${TOUSLE_DATA:+$TOUSLE_DATA/heads/ict_generic_neutral.obj}"
inside blender --background --factory-startup --python-exit-code 1 --python tests/hosts/cycles_compare.py -- "$OUT" \
  > "$OUT/log" 2>&1 || { tail -30 "$OUT/log"; exit 1; }
grep '^CIEDE2000' "$OUT/log"
