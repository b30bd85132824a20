#!/bin/sh
# Unpacks Debian 12's source packages, with Debian's patches, each as FOLDER/NAME. If OWN_RELEASE
# is set, they are those of this system's release, whichever that is.
#
#     sh lua/packaging/sources.sh FOLDER NAME...
#
# apt fetches them from this system's mirrors and checks their signatures. It keeps their index in
# FOLDER, so this needs no root and leaves the system's own lists alone.
set -eu
mkdir -p "$1" && cd "$1" && shift

missing=
for name; do [ -d "$name" ] || missing="$missing $name"; done
[ -n "$missing" ] || exit 0
echo "Fetching the source of$missing"

state=$PWD/apt
trap 'rm -rf "$state"' EXIT
rm -rf "$state" && mkdir -p "$state/lists/partial" "$state/none"
suites='bookworm main'
# shellcheck disable=SC1091
[ -z "${OWN_RELEASE:-}" ] || suites="($(. /etc/os-release && echo "$VERSION_CODENAME")|sid|unstable|testing) (main|universe)"
# shellcheck disable=SC2016
apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' |
  grep -E " $suites\$" | sort -u > "$state/sources.list"
[ -s "$state/sources.list" ] || { echo "This needs apt to have a source for '$suites'." >&2; exit 1; }

private_apt() {
  apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/none" \
    -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state" -o APT::Sandbox::User="$(id -un)" "$@"
}

cd "$state"
private_apt update
for name in $missing; do
  if [ "$name" = libepoxy ]; then # only its upstream tarball is needed, and not every mirror has more
    private_apt source --tar-only "$name" > /dev/null
    mkdir "$name" && tar -xf "$name"_*.orig.tar.* --strip-components=1 -C "$name"
  else
    private_apt source --download-only "$name" > /dev/null
    dpkg-source -q --no-check --no-copy -x "$name"_*.dsc "$name" > /dev/null
  fi
  # Tests and documents are most of the bulk.
  rm -rf "$name/test" "$name/documentation" "$name/src/test" "$name/.pc"
  mv "$name" ..
done
