#!/bin/sh
# Plants faults, and fails unless the sanitizer, the fuzzers' build and the type checker report each.
# Arguments: a scratch folder, the compiler's flags, and those of the fuzzers.
set -eu
work=$1 flags=$2 fuzz_flags=$3

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

rm -rf "$work"
mkdir -p "$work"

# overruns COMPILER FLAGS FAULT...
overruns() {
  compiler=$1 extra=$2
  shift 2
  # shellcheck disable=SC2086
  $compiler $flags $extra -o "$work/overrun" tests/checks/overrun.c \
    core/base/context.c core/base/memory.c core/base/platform/system_posix.c -lm -lresolv
  "$work/overrun" || fail "$compiler: a kernel with no fault is reported"
  for fault; do
    ! "$work/overrun" "$fault" 2> "$work/report" || fail "$compiler: $fault is not caught"
    grep -q 'ERROR: AddressSanitizer' "$work/report" || fail "$compiler: $(cat "$work/report")"
    echo "ok: $compiler catches $fault"
  done
}

faults="write-after write-before write-after-sparse read-after-slack"
# shellcheck disable=SC2086
overruns cc "-O1 -fsanitize=address" $faults
# shellcheck disable=SC2086
overruns clang "$fuzz_flags" $faults read-after-text

# The project's own settings, with its library beside one new file so that only that is checked.
mkdir "$work/types"
sed "s|\"build/stubs\"|\"$PWD/build/stubs\", \"$PWD/lua\"|" .luarc.json > "$work/types/.luarc.json"
cat > "$work/types/planted.lua" << 'LUA'
local core = require "tousle.native"
local op = require "tousle.graph.op"
local tousle = require "tousle"

op.define {
  name = "planted",
  doc = "Each line has a right name and a wrong one.",
  prepare = function(node)
    print(core.curl, core.no_such_kernel)
    print(op.length, op.lenght)
    print(node.inputs, node.inptus)
    print(node.value:curl {}, node.value:curll {})
    print(tousle.mannequin, tousle.manequin)
  end,
}
LUA
lua-language-server --check="$work/types" --checklevel=Warning --logpath="$work/log" \
  > "$work/report" 2>&1 || true
found=$(sed -n 's/.*Undefined field .\([a-z_]*\).*/\1/p' "$work/report" | LC_ALL=C sort | xargs)
[ "$found" = "curll inptus lenght manequin no_such_kernel" ] ||
  fail "the type checker reports '$found' as undefined"
echo "ok: the type checker refuses $found"
