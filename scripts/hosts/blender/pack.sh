#!/bin/sh
# Packs the add-on with all that it runs: the command, the player, and the libraries that a system may lack.
#
#     sh scripts/hosts/blender/pack.sh FOLDER ZIP VERSION
#
# FOLDER has the two programs, as blender.mk links them.
set -eu
programs=$1 zip=$2 version=$3
top=$programs/addon
runtime=$top/runtime
modules=$runtime/share/lua/5.4

command -v zip > /dev/null || { echo "The add-on is packed with zip; install it, or run 'make setup'." >&2; exit 1; }
rm -rf "$top" "$zip"
mkdir -p "$runtime/bin" "$runtime/lib" "$runtime/licenses" "$modules"

platform=linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
cp scripts/hosts/blender/*.py LICENSE "$top"
sed "s/@VERSION@/$version/; s/@PLATFORM@/$platform/" scripts/hosts/blender/blender_manifest.toml \
  > "$top/blender_manifest.toml"

cp "$programs/tousle" "$runtime/bin"
cp "$programs/libtousle_player.so" "$runtime/lib"
cp -R lua/tousle "$modules"
mkdir "$modules/tousle/shipped"
tar -c --exclude=scripts/hosts scripts | tar -x -C "$modules/tousle/shipped"

# borrow FILE FOLDER: another project's file, with its licence where Debian has it.
borrow() {
  cp -L "$1" "$2"
  ending=$(realpath "$1" | sed -E 's|.*(/[^/]*/[^/]*)$|\1|')
  package=$(dpkg-query -S "*$ending" 2> /dev/null | sed 's/[:,].*//; q')
  [ ! -f "/usr/share/doc/$package/copyright" ] || cp -L "/usr/share/doc/$package/copyright" "$runtime/licenses/$package"
}

# Every system has these, and other libraries that are loaded later may need its own newer ones.
system='^(ld-linux|lib(c|m|dl|rt|pthread|resolv|stdc\+\+|gcc_s|z|zstd)\.)'
ldd "$programs/tousle" | awk '$2 == "=>" { print $1, $3 }' | grep -Ev "$system" | while read -r _ path; do
  borrow "$path" "$runtime/lib"
done
for module in argparse dkjson; do
  borrow "$(lua5.4 -e "print((assert(package.searchpath('$module', package.path))))")" "$modules"
done

cd "$top"
find . -exec touch -d 2000-01-01T00:00:00 {} +
find . -type f | LC_ALL=C sort | zip -q -X "$zip" -@
