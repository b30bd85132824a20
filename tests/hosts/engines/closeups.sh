#!/bin/sh
# Close-ups of stock styles: a sheet for each, whose rows are strands, then cards in Tousle, Godot and three.js.
# packages: godot xvfb xauth mesa-vulkan-drivers libgl1-mesa-dri libgl1 libegl1
set -eu
here=$PWD/tests/hosts/engines
"$TOUSLE" "$here/closeups.lua" out="$OUT" ${STYLES:+"styles=$STYLES"}
sh "$here/godot" "$OUT" closeups.gd forward_plus
node tests/interop/game_browser.mjs "$NPM" "$OUT" "$here/closeups.mjs"
for folder in "$OUT"/*/; do
  style=${folder%/}
  montage "$OUT/.drawn/${style##*/}"_strands_?.png "$OUT/.drawn/${style##*/}"_cards_?.png \
    "$style"/godot_?.png "$style"/three_?.png -tile 3x -geometry +2+2 "$style.png"
  echo "wrote $style.png"
done
