#!/bin/sh
# Usage: predict_stream.sh LUA [ROWS]
# Pipes generated rows through a linear model, and prints the peak memory and the time. It needs GNU time.
# Every row has an identifier to copy, and one in ten has a category that was never seen before.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

rows() {
  awk -v count="$1" -v strange="$2" 'BEGIN {
    print "id,a,b,c,d,colour,kind"
    for (row = 1; row <= count; row++) {
      a = rand(); b = rand(); shade = int(5 * rand())
      printf "r%d,%.3f,%.3f,%.3f,%.3f,c%d,%s\n", row, a, b, rand(), rand(), (strange && row % 10 == 0 ? row : shade),
        (a * b + shade / 20 + rand() / 5 > 0.45 ? "yes" : "no")
    }
  }'
}

rows 5000 0 | "$1" bin/pacile certify - --target kind --ignore id --kernel linear --output "$work/model.json" > /dev/null
rows "${2:-10000000}" 1 \
  | env time -o "$work/usage" -f '%M %U' "$1" bin/pacile predict "$work/model.json" - --copy id | wc -l > "$work/lines"
read -r kilobytes seconds < "$work/usage"
echo "$(($(cat "$work/lines") - 1)) rows: $((kilobytes / 1024)) MB resident at most, $seconds s of CPU"
