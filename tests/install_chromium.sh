#!/usr/bin/env bash
# Gets a Chromium for the browser tests, unless there is one. Usage: install_chromium.sh VENV
# Root installs Debian's package. Any other user unpacks it into VENV, which needs no
# privileges. (conda-forge has no Chromium.)
set -euo pipefail
venv=$(realpath "$1")
folder=$venv/chromium

has_chromium() {
  PATH=$PATH:$venv/bin command -v chromium chromium-browser >/dev/null
}

install_as_root() {
  apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium
}

# Downloads the browser with the libraries that this system lacks, and writes a launcher for it.
unpack_into_venv() {
  local apt=(apt-get -qq -o Dir::State::lists="$folder/apt/lists" -o Dir::Cache="$folder/apt")
  mkdir -p "$folder"/apt/{lists,archives}/partial &&
    "${apt[@]}" update &&
    "${apt[@]}" install -y --download-only --reinstall --no-install-recommends \
      -o Debug::NoLocking=true chromium chromium-common || return
  for package in "$folder"/apt/archives/*.deb; do
    dpkg -x "$package" "$folder" || return
  done
  rm -r "$folder/apt"
  libraries=$(find "$folder" -name 'lib*.so*' -printf '%h\n' | sort -u | paste -sd:)
  cat >"$folder/launch" <<LAUNCHER
#!/bin/sh
export LD_LIBRARY_PATH="$libraries"
exec "$folder/usr/lib/chromium/chromium" "\$@"
LAUNCHER
  chmod +x "$folder/launch" && "$folder/launch" --version &&
    ln -sf "$folder/launch" "$venv/bin/chromium"
}

if ! has_chromium && command -v apt-get >/dev/null; then
  echo "Getting Debian's Chromium for the browser tests"
  if ((EUID == 0)); then install_as_root; else unpack_into_venv; fi || true
fi
if ! has_chromium; then
  echo "The browser tests need Chromium, and apt-get is missing or could not get it." >&2
  echo "Install it so that 'chromium' or 'chromium-browser' is on the PATH." >&2
  exit 1
fi
