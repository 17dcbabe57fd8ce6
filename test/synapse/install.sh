#!/bin/sh
# Unpacks Synapse, with its own Python and C library, into the folder that is named. Only Debian's unstable release has it.
# apt gets a source list and a state of its own, so this needs no root and changes nothing in the system.
set -eu

target=$1
[ -d "$target" ] && exit
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
[ -n "$mirror" ] || { echo "apt knows no mirror of Debian. Run apt-get update, or set DEBIAN_MIRROR." >&2; exit 1; }

echo "Unpacking Synapse into $target…" >&2
mkdir -p "$(dirname "$target")"
work=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/root"
: >"$work/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$work/sources.list"

private_apt() {
  apt-get -qq -o Dir::Etc::sourcelist="$work/sources.list" -o Dir::Etc::sourceparts=- -o Dir::State::lists="$work/lists" \
    -o Dir::State::status="$work/status" -o Dir::State::extended_states="$work/extended_states" -o Dir::Cache="$work/cache" \
    -o APT::Sandbox::User="$(id -un)" "$@"
}
private_apt update
private_apt install --yes --download-only --no-install-recommends matrix-synapse
for package in "$work"/cache/archives/*.deb; do dpkg-deb -x "$package" "$work/root"; done
mv "$work/root" "$target"
