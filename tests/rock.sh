#!/bin/sh
# Usage: rock.sh [all]
# Installs the last commit outside the checkout by a bare `luarocks make`, moves it to another tree as a binary rock,
# and runs the command from each. `all` adds LuaRocks's other ways, each of which compiles the C again.
# It uses no server: the system's lua-cjson and argparse stand in for their rocks.
set -eu
checkout=$(pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset LUA_PATH_5_4 LUA_CPATH_5_4 MAKEFLAGS

mkdir "$work/server"
echo 'rocks_provided = { ["lua-cjson"] = "2.1.0-1", argparse = "0.7.1-1", busted = "2.1.1-1" }' > "$work/config.lua"
export LUAROCKS_CONFIG="$work/config.lua"

quietly() {
  "$@" > "$work/log" 2>&1 || { cat "$work/log"; exit 1; }
}

# Usage: rocks TREE LUA_VERSION ARGUMENT...
rocks() {
  tree=$1 version=$2
  shift 2
  quietly luarocks --lua-version="$version" --only-server="$work/server" --tree="$work/$tree" "$@"
}

# No module may come from the current folder, so the command runs in one that is full of traps.
mkdir -p "$work/data/luarocks/core"
for module in cjson argparse pacile luarocks/loader luarocks/core/hardcoded; do
  echo 'os.exit(9)' > "$work/data/$module.lua"
done

# Usage: try NAME COMMAND
try() (
  cd "$work/data"
  quietly "$2" certify "$checkout/tests/fixtures/cases/meka_negative.arff" --output model.json
  grep -q 'is at most' "$work/log"
  quietly "$2" export model.json --output model.lua
  lua5.4 -e 'assert(dofile("model.lua").answer { [2] = 0 })'
  echo "$1: $("$2" --version)"
)

git clone --quiet "$checkout" "$work/pacile"
cd "$work/pacile"
rocks made 5.4 make
try "luarocks make" "$work/made/bin/pacile"

cd "$work"
rocks made 5.4 pack pacile
rocks moved 5.4 install pacile-scm-1.*.rock
rm -rf made
mkdir "a user's bin"
ln -s moved/bin/pacile link
ln -s ../link "a user's bin/pacile"
(PATH="$work/a user's bin:$PATH" && try "a binary rock, through links" pacile)

[ "${1:-}" = all ] || exit 0

cd pacile
rocks made 5.4 test -- -j2 SPECS=tests/math/rng_spec.lua
grep -q ' passed, 0 failed' "$work/log"
release=$(basename rockspec/pacile-[0-9]*.rockspec .rockspec)
number=$(echo "$release" | cut -d - -f 2)
git tag --force "v$number" > /dev/null
for name in pacile-scm-1 "$release"; do
  quietly make rock ROCKSPEC="rockspec/$name.rockspec" LUAROCKS="luarocks --lua-version=5.4 --only-server=$work/server"
done
mv build/pacile-* "$work"
cd "$work"
rocks git 5.3 install pacile-scm-1.rockspec
rm -rf pacile
try "from git, for Lua 5.3" "$work/git/bin/pacile"

# An OpenBLAS that the loader would not find by itself.
mkdir -p blas/lib
ln -s "$(pkg-config --variable=includedir openblas)" blas/include
ln -s "$(pkg-config --variable=libdir openblas)"/libopenblas.so* blas/lib
rocks packed 5.4 install "$release.src.rock" OPENBLAS_DIR="$work/blas"
ldd packed/lib/lua/5.4/pacile/core.so | grep -q "$work/blas/lib"
try "the release's source rock" "$work/packed/bin/pacile"
packed/bin/pacile --version | grep -q "^pacile $number "
