#!/bin/sh
# Each strand recipe's Alembic files, as the Alembic library reads them.
# packages: g++ pkgconf libalembic-graphics-dev libimath-dev
set -eu
"$TOUSLE" tests/hosts/alembic_files.lua out="$OUT"
# shellcheck disable=SC2016
inside sh -c 'g++ -std=c++17 -Wall tests/hosts/alembic_check.cpp -o "$0/check" -lAlembic $(pkg-config --cflags --libs Imath)' "$OUT"
inside "$OUT/check" "$OUT"
