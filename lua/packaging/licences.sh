#!/bin/sh
# Copies the licences of installed Debian packages to FOLDER/licenses, with the texts that they cite.
#
#     sh lua/packaging/licences.sh FOLDER PACKAGE...
set -eu
to=$1/licenses
shift
mkdir -p "$to"

for package; do
  cp -L "/usr/share/doc/$package/copyright" "$to/$package.txt"
  dpkg-query -W -f '${Package}.txt: from the Debian source package ${source:Package} ${source:Upstream-Version}\n' "$package"
done >> "$to/README.txt"
LC_ALL=C sort -u -o "$to/README.txt" "$to/README.txt"

grep -oh '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$to"/*.txt | sort -u | while read -r text; do
  [ ! -f "$text" ] || cp -L "$text" "$to/${text##*/}.txt"
done
