#!/bin/sh
# Packs the add-on with all that it runs.
#
#     sh scripts/hosts/blender/pack.sh PROGRAMS ZIP VERSION PLATFORM
#
# PROGRAMS is a prefix that has the command, the player and their libraries. ZIP is an absolute path.
set -eu
programs=$1 zip=$2 version=$3 platform=$4
top=$programs-addon

command -v zip > /dev/null || { echo "The add-on is packed with zip; install it, or run 'make setup'." >&2; exit 1; }
rm -rf "$top" "$zip"
mkdir -p "$top/runtime"

cp scripts/hosts/blender/*.py LICENSE "$top"
sed "s/@VERSION@/$version/; s/@PLATFORM@/$platform/" scripts/hosts/blender/blender_manifest.toml \
  > "$top/blender_manifest.toml"
tar -c -C "$programs" --exclude='./*Viewer.exe' --exclude=./lib/lua --exclude=./include --exclude='*.lib' \
  --exclude='*.def' . | tar -x -C "$top/runtime"
sh lua/packaging/runtime.sh "$top/runtime"

cd "$top"
find . -exec touch -h -d 2000-01-01T00:00:00 {} +
find . -type f | LC_ALL=C sort | zip -q -X "$zip" -@
