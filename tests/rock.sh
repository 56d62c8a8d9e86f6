#!/bin/sh
# Installs the last commit outside the checkout in each of LuaRocks's three ways, and runs the command from each.
# One of them is for Lua 5.3.
# It uses no server: the system's lua-cjson and argparse stand in for their rocks.
set -eu
checkout=$(pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset LUA_PATH_5_4 LUA_CPATH_5_4 MAKEFLAGS

mkdir "$work/server"
echo 'rocks_provided = { ["lua-cjson"] = "2.1.0-1", argparse = "0.7.1-1", busted = "2.1.1-1" }' > "$work/config.lua"
export LUAROCKS_CONFIG="$work/config.lua"
luarocks="luarocks --lua-version=5.4 --only-server=$work/server"

quietly() {
  "$@" > "$work/log" 2>&1 || { cat "$work/log"; exit 1; }
}

install_into() {
  tree=$1 version=$2
  shift 2
  quietly luarocks --lua-version="$version" --only-server="$work/server" --tree="$work/$tree" install "$@"
}

git clone --quiet "$checkout" "$work/pacile"
cd "$work/pacile"
quietly make install LUAROCKS="$luarocks --tree=$work/make"
quietly make rock LUAROCKS="$luarocks"
quietly luarocks --lua-version=5.4 --only-server="$work/server" test -- -j2 SPECS=tests/math/rng_spec.lua
grep -q ' passed, 0 failed' "$work/log"
mv build/pacile-scm-1.* "$work"
cd "$work"
install_into git 5.3 pacile-scm-1.rockspec
rm -rf pacile

# An OpenBLAS that the loader would not find by itself.
mkdir -p blas/lib
ln -s "$(pkg-config --variable=includedir openblas)" blas/include
ln -s "$(pkg-config --variable=libdir openblas)"/libopenblas.so* blas/lib
install_into packed 5.4 pacile-scm-1.src.rock OPENBLAS_DIR="$work/blas"
ldd packed/lib/lua/5.4/pacile/core.so | grep -q "$work/blas/lib"

# No module may come from the current folder.
mkdir -p luarocks/core
for module in cjson argparse luarocks/loader luarocks/core/hardcoded; do
  echo 'os.exit(3)' > "$module.lua"
done
ln -s make/bin/pacile linked
quietly ./linked --version

data="$checkout/tests/fixtures/cases/meka_negative.arff"
[ -z "${PACILE_DATA:-}" ] || data="$PACILE_DATA/emotions.arff"
for tree in make git packed; do
  quietly "$tree/bin/pacile" certify "$data" --output model.json
  echo "$tree: $(grep 'is at most' log)"
  grep -q 'is at most' log
  quietly "$tree/bin/pacile" export model.json --output model.lua
  lua5.4 -e 'assert(dofile("model.lua").answer {})'
done
