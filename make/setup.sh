#!/bin/sh
# Usage: setup.sh [PACKAGE...]
# Installs what building and testing need on Debian or Ubuntu, and any further packages, if they are missing.
set -eu
packages="build-essential pkg-config lua5.4 liblua5.4-dev libopenblas-dev zlib1g-dev libutf8proc-dev lua-cjson
  lua-argparse lua-busted luarocks gnuplot-nox curl ca-certificates locales $*"

if ! command -v apt-get > /dev/null; then
  echo "This is not Debian or Ubuntu. Install your system's equivalents of: $packages" >&2
  exit 1
fi

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

missing=
for package in $packages; do
  dpkg-query -W -f '${Status}' "$package" 2> /dev/null | grep -q 'ok installed' || missing="$missing $package"
done

# The hosts' packages would start their servers, now and at each boot. The checks start their own.
servers=
for package in $missing; do
  case $package in haproxy | nginx | redis-server) servers="$servers $package" ;; esac
done
policy=/usr/sbin/policy-rc.d
if [ -n "$servers" ] && [ ! -e $policy ] && [ ! -L $policy ]; then
  trap 'as_root rm -f $policy' EXIT
  trap 'exit 1' HUP INT TERM
  printf '#!/bin/sh\nexit 101\n' | as_root tee $policy > /dev/null
  as_root chmod 755 $policy
fi

if [ -n "$missing" ]; then
  echo "Installing:$missing"
  as_root apt-get update
  # shellcheck disable=SC2086 # each package is a word
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
fi
for server in $servers; do
  as_root update-rc.d "$server" disable
done

# Older releases package these modules for earlier versions of Lua only.
for pair in cjson:lua-cjson argparse:argparse busted.runner:busted; do
  lua5.4 -e "require '${pair%:*}'" 2> /dev/null || as_root luarocks --lua-version=5.4 install "${pair#*:}"
done
