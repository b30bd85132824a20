#!/bin/sh
# Installs from the tarball, and with LuaRocks from a git URL, outside the checkout. Then removes
# the source and uses each as a user would. `make test-install` runs it.
set -eu
version=$1 build=$2 reuse=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset MAKEFLAGS MAKELEVEL TOUSLE_BUILD TOUSLE_PATH LUA_PATH LUA_CPATH LUA_PATH_5_4 LUA_CPATH_5_4
cd "$work"

fail() { echo "test-install: $*" >&2; exit 1; }
quietly() { "$@" > "$work/log" 2>&1 || { tail -n 30 "$work/log"; fail "failed: $*"; }; }

tar xzf "$build/tousle-$version.tar.gz"
source=$work/tousle-$version
if [ "$reuse" != 0 ]; then # objects that are newer than any source are not compiled again
  mkdir objects && export BUILD="$work/objects"
  (cd "$build" && find core lua viewer -name '*.o' -exec cp --parents -t "$BUILD" {} + 2> /dev/null) || :
  find objects -name '*.o' -exec touch -d '+1 hour' {} +
fi

prefix="$work/a prefix"
quietly make -C "$source" install PREFIX="$prefix"
quietly make -C "$source" install PREFIX=/usr DESTDIR="$work/stage"
[ "$(cd "$prefix" && find . | sort)" = "$(cd stage/usr && find . | sort)" ] || fail "DESTDIR differs"
! grep -rlF "$work/stage" stage || fail "those files name the staging folder"
cp -r stage/usr moved
quietly make -C "$source" uninstall PREFIX=/usr DESTDIR="$work/stage"
! find stage ! -type d | grep . || fail "uninstall left those"

git -C "$source" init -q && git -C "$source" add -A
git -C "$source" -c user.name=test -c user.email=test@example.invalid commit -qm source
quietly make -C "$source" rockspec BUILD="$work"
# argparse and dkjson are the system's, so that nothing is downloaded.
quietly luarocks --lua-version 5.4 --tree "$work/rocks" install --deps-mode none "tousle-$version-1.rockspec"
rm -rf "$source" objects
unset BUILD

for top in "$prefix" "$work/rocks"; do
  tousle=$top/bin/tousle
  [ "$("$tousle" --version)" = "tousle $version" ] || fail "$tousle has another version"
  rm -rf project && quietly "$tousle" new project && cd project
  quietly "$tousle" groom.lua count=500
  quietly "$tousle" render groom.lua groom.png --size 64 count=500
  quietly "$tousle" export groom.lua --recipe unreal --out unreal count=500
  [ "$VIEWER" = 0 ] || quietly "$tousle" view groom.lua --screenshot view.png --size 64x64 count=500
  echo 'local t = require "tousle"
    local hair = t.styles.buzz(t.mannequin(), { count = 200 }).hair
    t.export(hair:cards { triangles = 200, atlas = t.atlas { size = 128 } }, { recipe = "web", out = "web" })
    print(hair:hash())' > hash.lua
  module=$(LUA_PATH="$top/share/lua/5.4/?.lua;$top/share/lua/5.4/?/init.lua;;" \
    LUA_CPATH="$top/lib/lua/5.4/?.so;;" lua5.4 hash.lua)
  [ "$module" = "$("$tousle" hash.lua)" ] || fail "the module and the command differ in $top"
  cd ..
  echo "ok: $tousle"
done

# An installation works wherever it is moved to.
tar xzf "$build/tousle-$version.tar.gz" --strip-components=2 "tousle-$version/examples/from_c.c"
# shellcheck disable=SC2046
quietly "${CC:-cc}" -Wall -Werror from_c.c -o from_c \
  $(PKG_CONFIG_PATH=$work/moved/lib/pkgconfig pkg-config --cflags --libs tousle)
quietly ./from_c curls.hair
echo 'local hair = require("tousle").hair "curls.hair"
  local tip = hair:strand(501).points[64]
  local radius = math.sqrt((tip[1] - 0.5) ^ 2 + (tip[2] + 0.1) ^ 2)
  assert(hair:count() == 1000 and math.abs(radius - 0.005) < 1e-5, radius)' > check.lua
quietly moved/bin/tousle check.lua
! ./from_c check.lua/curls.hair 2> /dev/null || fail "from_c did not report a failure"
echo "ok: the C library"

tar xzf "$build/tousle-$version.tar.gz" --strip-components=2 "tousle-$version/examples/procedural.c"
# shellcheck disable=SC2046
quietly "${CC:-cc}" -std=c99 -pedantic -Wall -Werror procedural.c -o procedural -Wl,-rpath,"$work/moved/lib" \
  $(PKG_CONFIG_PATH=$work/moved/lib/pkgconfig pkg-config --cflags --libs tousle-player)
quietly moved/bin/tousle convert curls.hair curls.tousle
./procedural curls.tousle 1 | grep -q '^1000 curves, 64000 points' || fail "the procedural lost hair"
! nm -D --defined-only moved/lib/libtousle_player.so | grep -v ' tsl_player_' || fail "the player exports those"
echo "ok: the player"

groff -man -ww -Tascii -P-cbou moved/share/man/man1/tousle.1 > manual 2> warnings
[ ! -s warnings ] || fail "the man page: $(cat warnings)"
grep -q -- --recipe manual || fail "the man page lacks --recipe"
offered=$(bash -c '. moved/share/bash-completion/completions/tousle
  COMP_WORDS=(tousle export groom.lua --recipe unr) COMP_CWORD=4; _tousle; echo "${COMPREPLY[*]}"')
[ "$offered" = unreal ] || fail "bash completes 'unr' as '$offered'"
zsh -n moved/share/zsh/site-functions/_tousle
luac5.4 -p moved/share/tousle/types/tousle.lua
echo "ok: the man page, completion and annotations"
