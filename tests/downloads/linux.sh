#!/bin/sh
# Uses the Linux download on a bare Debian, as root. .ci/debian runs it there.
#
#     sh tests/downloads/linux.sh TARBALL EXPECTED
set -eu
place="/opt/Mes outils d'été"
mkdir -p "$place" && tar -xf "$1" -C "$place"
top=$(echo "$place"/tousle-*)
ln -s "$top/bin/tousle" /opt/tousle
TOUSLE_BUILD=$(mktemp -d) && export TOUSLE_BUILD

for file in "$top/bin/tousle" "$top"/lib/*.so*; do
  if ldd "$file" | grep '=>' | grep -Ev '^.lib(c|m|resolv)\.so'; then
    echo "$file needs more than the C library" && exit 1
  fi
done

/opt/tousle tests/downloads/own_files.lua
{ /opt/tousle tests/hashes.lua && /opt/tousle tests/downloads/maps.lua; } > "$TOUSLE_BUILD/results.txt"
diff "$2" "$TOUSLE_BUILD/results.txt"
echo "the download gives the same $(wc -l < "$2") hashes"

# The viewer is given a driver and the display's libraries, and nothing else.
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
  libgl1 libegl1 libgl1-mesa-dri libx11-6 > /dev/null 2>&1
/opt/tousle view "$top/examples/groom.lua" count=500 --size 640x400 --screenshot "$TOUSLE_BUILD/viewer.png"
[ "$(wc -c < "$TOUSLE_BUILD/viewer.png")" -gt 20000 ]
