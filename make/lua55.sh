#!/bin/sh
# Usage: lua55.sh FOLDER
# Fills FOLDER with conda-forge's Lua 5.5 and the modules that the specs need. Debian has no build of those for 5.5, so
# the C ones are compiled from its sources, and the Lua ones copied from its packages for 5.4.
set -eu
micromamba create -q -y -p "$1" -c conda-forge lua=5.5
prefix=$(cd "$1" && pwd)
modules=$prefix/share/lua/5.5
libraries=$prefix/lib/lua/5.5
mkdir -p "$prefix/sources/lists/partial" "$modules" "$libraries"

cd "$prefix/sources"
# shellcheck disable=SC2016 # apt fills these in
mirror=$(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Label: Debian' 'Component: main' | head -n 1)
echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror main" > sources.list
apt_here() {
  apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" "$@"
}
apt_here update
apt_here source lua-cjson lua-filesystem > /dev/null

compile() {
  ${CC:-cc} -O2 -w -fPIC -shared -I"$prefix/include" "$@"
}
compile -o "$libraries/cjson.so" lua-cjson-*/lua_cjson.c lua-cjson-*/strbuf.c lua-cjson-*/fpconv.c
sed -i "s/LUA_VERSION_NUM <= 504/LUA_VERSION_NUM <= 505/" lua-filesystem-*/src/lfs.c
compile -o "$libraries/lfs.so" lua-filesystem-*/src/lfs.c
# busted asks these two only for the time, and whether it writes to a terminal.
echo 'return { gettime = os.time, monotime = os.time }' > "$modules/system.lua"
echo 'return { isatty = function() return false end }' > "$modules/term.lua"

for name in argparse busted cliargs dkjson luassert mediator pl say; do
  cp -RL /usr/share/lua/5.4/"$name"* "$modules"
done
# 5.5 forbids assigning to a loop's variable, as Penlight and busted do. Each such loop gets a local copy.
for file in "$modules"/pl/*.lua "$modules"/busted/modules/files/*.lua; do
  for _ in 1 2 3 4; do
    name=$("$prefix/bin/luac" -p "$file" 2>&1 | sed -n "s/.*const variable '\(.*\)'/\1/p")
    [ -n "$name" ] || break
    sed -i -E "s/^( *for +$name\b.* do)\b/\1 local $name = $name;/" "$file"
  done
done
