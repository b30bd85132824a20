#!/bin/sh
# Packs a download: a system's programs, the library, the viewer with its fonts, the Blender add-on,
# the manual and the examples. The same files give the same bytes.
#
#     sh lua/packaging/download.sh PROGRAMS ARCHIVE VERSION PLATFORM TOUSLE
#
# ARCHIVE is the absolute path of a .zip or a .tar.gz. TOUSLE is a command that runs on this system.
set -eu
programs=$1 archive=$2 version=$3 platform=$4 tousle=$5
name=tousle-$version-$platform
top=$(realpath "$programs/..")/$name
viewer=$top/share/lua/5.4/tousle/shipped/viewer

rm -rf "$top" "$archive"
cp -a "$programs" "$top"
sh lua/packaging/runtime.sh "$top"
sh scripts/hosts/blender/pack.sh "$programs" "$top/tousle-blender.zip" "$version" "$platform"

mkdir -p "$viewer/fonts"
tar -c -C viewer --exclude=./native --exclude='*.mk' . | tar -x -C "$viewer"
for font in DejaVuSans DejaVuSans-Bold DejaVuSansMono; do
  cp "/usr/share/fonts/truetype/dejavu/$font.ttf" "$viewer/fonts"
done
sh lua/packaging/licences.sh "$top" fonts-dejavu-core

"$tousle" lua/packaging/generate.lua "out=$top"
tar -c --exclude='docs/*.lua' --exclude='docs/*.py' --exclude='docs/*.mk' docs examples README.md LICENSE | tar -x -C "$top"
sed "s/@VERSION@/$version/" "$(dirname "$0")/start-${platform%-*}.txt" > "$top/START.txt"

cd "$top/.."
case $archive in
  *.zip) rm -r "$name/share/man" "$name/share/bash-completion" "$name/share/zsh" ;;
esac
chmod -R u=rwX,go=rX "$name"
find "$name" -exec touch -h -d 2000-01-01T00:00:00 {} +
case $archive in
  *.zip) find "$name" -type f | LC_ALL=C sort | zip -q -X "$archive" -@ ;;
  *) tar -c --sort=name --owner=0 --group=0 --numeric-owner -I 'gzip -n' -f "$archive" "$name" ;;
esac
