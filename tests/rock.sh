#!/bin/sh
# Installs the last commit outside the checkout in each of LuaRocks's three ways, and runs the command from each.
# It uses no server: the system's lua-cjson and argparse stand in for their rocks.
set -eu
checkout=$(pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset LUA_PATH_5_4 LUA_CPATH_5_4 MAKEFLAGS

mkdir "$work/server"
echo 'rocks_provided = { ["lua-cjson"] = "2.1.0-1", argparse = "0.7.1-1" }' > "$work/config.lua"
export LUAROCKS_CONFIG="$work/config.lua"
luarocks="luarocks --lua-version=5.4 --only-server=$work/server"

quietly() {
  "$@" > "$work/log" 2>&1 || { cat "$work/log"; exit 1; }
}

install_into() {
  quietly luarocks --lua-version=5.4 --only-server="$work/server" --tree="$work/$1" install "$2"
}

git clone --quiet "$checkout" "$work/pacile"
cd "$work/pacile"
quietly make install LUAROCKS="$luarocks --tree=$work/make"
quietly make rock LUAROCKS="$luarocks"
mv build/pacile-scm-1.* "$work"
cd "$work"
install_into git pacile-scm-1.rockspec
rm -rf pacile
install_into packed pacile-scm-1.src.rock

data="$checkout/tests/fixtures/cases/meka_negative.arff"
[ -z "${PACILE_DATA:-}" ] || data="$PACILE_DATA/emotions.arff"
for tree in make git packed; do
  quietly "$tree/bin/pacile" certify "$data"
  echo "$tree: $(grep 'is at most' log)"
  grep -q 'is at most' log
done
