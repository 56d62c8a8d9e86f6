#!/bin/sh
# Prints a library of Redis functions around an exported model:
#   sh library.sh orders.lua | redis-cli -x FUNCTION LOAD REPLACE
set -eu
echo '#!lua name=orders'
echo 'local function build_model()'
cat "$1"
echo 'end'
cat "$(dirname "$0")/verdict.lua"
