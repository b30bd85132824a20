#!/bin/sh
# Adds all that the command needs to a prefix that has its programs: the Lua library, the stock scripts,
# and any libraries that a system may lack, with their licences.
#
#     sh lua/packaging/runtime.sh PREFIX
set -eu
top=$1
modules=$top/share/lua/5.4

mkdir -p "$modules/tousle/shipped"
cp -R lua/tousle "$modules"
tar -c --exclude=scripts/hosts scripts | tar -x -C "$modules/tousle/shipped"

# borrow FILE FOLDER: another project's file, with its licence where Debian has it.
borrow() {
  cp -L "$1" "$2"
  ending=$(realpath "$1" | sed -E 's|.*(/[^/]*/[^/]*)$|\1|')
  package=$(dpkg-query -S "*$ending" 2> /dev/null | sed 's/[:,].*//; q')
  [ ! -f "/usr/share/doc/$package/copyright" ] || sh lua/packaging/licences.sh "$top" "$package"
}

for module in argparse dkjson; do
  borrow "$(lua5.4 -e "print((assert(package.searchpath('$module', package.path))))")" "$modules"
done

# Every system has these, and other libraries that are loaded later may need its own newer ones.
system='^(ld-linux|lib(c|m|dl|rt|pthread|resolv|stdc\+\+|gcc_s|z|zstd)\.)'
[ ! -f "$top/bin/tousle" ] || ldd "$top/bin/tousle" | awk '$2 == "=>" { print $1, $3 }' | grep -Ev "$system" |
  while read -r _ path; do borrow "$path" "$top/lib"; done
