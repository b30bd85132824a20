#!/bin/sh
# Unpacks the Arm64 packages of Tousle's libraries into FOLDER, from this system's mirrors. It needs
# no root, and leaves the system's own packages and lists alone.
#
#     sh tests/arm/sysroot.sh FOLDER
set -eu
[ ! -d "$1" ] || exit 0
echo "Fetching the Arm64 libraries"
work=$(mkdir -p "$(dirname "$1")" && mktemp -d "$1.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/archives/partial" "$work/none" "$work/root"
: > "$work/status"

# shellcheck disable=SC1091,SC2016
apt-get indextargets --no-release-info --format 'deb $(REPO_URI) $(RELEASE) main' |
  grep " $(. /etc/os-release && echo "$VERSION_CODENAME") main\$" | sort -u > "$work/sources.list"

arm_apt() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$work" \
    -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts="$work/none" \
    -o Dir::State::Lists="$work/lists" -o Dir::State::status="$work/status" \
    -o APT::Sandbox::User="$(id -un)" "$@"
}
arm_apt update
# shellcheck disable=SC2046
arm_apt install -y --download-only --no-install-recommends libutfcpp-dev \
  $(sed -n '/^packages=/,/"$/p' .ci/setup | grep -o 'lib[a-z0-9.]*-dev')
for package in "$work"/archives/*.deb; do dpkg-deb -x "$package" "$work/root"; done

# An absolute link would lead out of the folder.
find "$work/root" -lname '/*' | while read -r link; do ln -sfrn "$work/root$(readlink "$link")" "$link"; done
mv "$work/root" "$1"
