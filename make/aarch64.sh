#!/bin/sh
# Usage: aarch64.sh FOLDER
# Unpacks Debian's arm64 builds of Lua and of what pacile links into FOLDER/root, and installs nothing. FOLDER/lua then
# runs that Lua under qemu.
set -eu
mkdir -p "$1/lists/partial" "$1/archives/partial" "$1/root"
cd "$1"
: > status
apt_here() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$PWD" -o Dir::Cache="$PWD" \
    -o Dir::State::status="$PWD/status" -o APT::Sandbox::User="$(id -un)" "$@"
}
apt_here update
apt_here install --download-only --no-install-recommends lua5.4 liblua5.4-dev libopenblas-pthread-dev zlib1g-dev \
  libutf8proc-dev lua-cjson lua-filesystem lua-system lua-term
for package in archives/*.deb; do
  dpkg-deb --extract "$package" root
done
find root -type l -lname '/*' -exec sh -c 'ln -sfn "$PWD/root$(readlink "$1")" "$1"' sh {} ';'

# The specs start children by argv[0], so that names this script and not the foreign program.
libraries=$PWD/root/usr/lib/aarch64-linux-gnu
cat > lua <<SCRIPT
#!/bin/sh
exec qemu-aarch64 -L '$PWD/root' -0 "\$0" -E LD_LIBRARY_PATH='$libraries:$libraries/openblas-pthread' \\
  -E LUA_CPATH_5_4="\${LUA_CPATH_5_4%;;};$libraries/lua/5.4/?.so" '$PWD/root/usr/bin/lua5.4' "\$@"
SCRIPT
chmod +x lua
