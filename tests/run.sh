#!/bin/sh
# Usage: run.sh LOGS 'COMMAND' FILE...
# Runs each spec file by the command, on all the cores, and adds up the counts. Each file's output stays in LOGS.
set -eu
logs=$1
command=$2
shift 2
rm -rf "$logs"
mkdir -p "$logs"
# Each process has a core to itself. The specs about threads ask for more.
export OPENBLAS_NUM_THREADS=1
status=0
# shellcheck disable=SC2016
printf '%s\n' "$@" | xargs -P "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" -n 1 sh -c '
  log=$1/$(echo "$3" | tr / _).log
  if eval "$2 $3" > "$log" 2>&1; then printf .; else printf "\n%s:\n%s\n" "$3" "$(cat "$log")"; exit 1; fi
' sh "$logs" "$command" || status=1
cat "$logs"/*.log | awk '/^[0-9]+ passed, / { passed += $1; failed += $3; skipped += $5 }
  END { printf "\n%d passed, %d failed, %d skipped\n", passed, failed, skipped; exit passed == 0 }'
exit "$status"
