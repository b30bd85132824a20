#!/bin/sh
# Installs the add-on's zip in a fresh Blender, and runs the tests in addon/ there.
# Debian's Blender 5 cannot install extensions without the two Python packages.
# packages: blender python3-numpy python3-cattr python3-requests
set -eu

blender() {
  inside env "BLENDER_USER_RESOURCES=$OUT/Ann's \"settings\"" "OUT=$OUT" "ONLY=${ONLY:-}" "CI=${CI:-}" \
    blender "$@"
}

{
  blender --command extension validate "$BUILD/tousle-blender.zip" &&
    blender --command extension install-file --repo user_default --enable "$BUILD/tousle-blender.zip" &&
    blender --background --python-exit-code 1 --python tests/hosts/addon/run.py
} > "$OUT/log" 2>&1 || { grep -v '^Fra:\| INFO: ' "$OUT/log" | tail -80; exit 1; }
grep '^Blender [0-9]\|^[0-9]* successes' "$OUT/log" | sort -u
