#!/bin/sh
# Unzips the Windows download under a path with a space and an accent, and uses it under Wine.
#
#     sh tests/downloads/windows.sh ZIP FOLDER results|viewer
#
# FOLDER has Linux's results and its build of play.c. TOUSLE_BUILD is Linux's build.
set -eu
zip=$1 folder=$2 check=$3 checkout=$PWD linux=$TOUSLE_BUILD
place="$folder/$check/Mes outils d'été"
export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8

rm -rf "${folder:?}/$check" && mkdir -p "$place" "$WINEPREFIX"
unzip -q "$zip" -d "$place"
top=$(echo "$place"/tousle-*)
DISPLAY='' wineboot > /dev/null 2>&1 < /dev/null

# tousle WORD...: the download's command, which must find nothing of Linux's build.
tousle() { TOUSLE_BUILD=$folder/$check wine "$top/bin/tousle.exe" "$@" < /dev/null; }

# Wine has DLLs that Windows lacks, such as zlib1.dll, so only these may be imported from the system.
check_imports() {
  system='kernel32|msvcrt|user32|gdi32|shell32|shlwapi|advapi32|crypt32|imm32|psapi|ntdll'
  find "$place" \( -name '*.exe' -o -name '*.dll' \) -exec x86_64-w64-mingw32-objdump -p {} + |
    sed -n 's/.*DLL Name: //p' | sort -u | grep -viE "^($system)\.dll$" | while read -r name; do
    [ -f "$top/bin/$name" ] || { echo "$name is neither in the zip nor part of Windows" && exit 1; }
  done
}

check_results() {
  tousle tests/downloads/own_files.lua
  { tousle tests/hashes.lua && tousle tests/downloads/maps.lua; } > "$place/results.txt"
  diff "$folder/expected.txt" "$place/results.txt"
  echo "Windows gives the same $(wc -l < "$place/results.txt") hashes"
}

# The add-on's own command writes a shot, and its own player plays it.
check_addon() {
  cd "$place/addon"
  grep -q 'platforms = \["windows-x64"\]' blender_manifest.toml
  TOUSLE_BUILD=$folder/$check wine runtime/bin/tousle.exe "$checkout/tests/downloads/shot.lua" < /dev/null
  mkdir host && cp runtime/bin/tousle_player.dll host
  x86_64-w64-mingw32-gcc-posix -I"$top/include" "$checkout/tests/downloads/play.c" "$top/lib/tousle_player.lib" \
    -o host/play.exe
  wine host/play.exe < /dev/null | tr -d '\r' > windows.txt
  "$folder/play" > linux.txt
  diff linux.txt windows.txt
  echo "the add-on's player gives the same $(wc -l < linux.txt) arrays"
}

if [ "$check" = results ]; then
  unzip -q "$top/tousle-blender.zip" -d "$place/addon"
  check_imports
  check_results
  check_addon
else
  # shellcheck disable=SC2016
  printf '#!/bin/sh\nunset TOUSLE_BUILD\nexec wine "$UNZIPPED/bin/tousle.exe" "$@"\n' > "$folder/$check/tousle"
  chmod +x "$folder/$check/tousle"
  wineserver -w # Wine's desktop must start on this display
  # shellcheck disable=SC2086
  UNZIPPED=$top TOUSLE_VIEWER=$folder/$check/tousle TOUSLE_BUILD=$linux TOUSLE_SUITE=windows-viewer \
    $BUSTED --filter="${ONLY:-goes by mouse}" tests/viewer
fi
