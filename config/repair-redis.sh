#!/bin/sh
# repair-redis.sh FOLDER [COMMAND...]
# Cuts an unfinished last write, as a power cut leaves, off Redis's append-only file, and then runs the command.
# It is a shell script because Compose runs it in Redis's own image, which has no Python.
set -eu
export LC_ALL=C
folder=$1/appendonlydir
shift

repair() {
  [ -f "$folder/appendonly.aof.manifest" ] || return 0
  file=$folder/$(sed -n 's/^file \([^ ]*\) .* type i.*/\1/p' "$folder/appendonly.aof.manifest" | tail -n 1)
  [ -f "$file" ] || return 0
  report=$(redis-check-aof "$file" 2>&1 </dev/null) && return 0
  whole=$(printf '%s\n' "$report" | sed -n 's/.*ok_up_to=\([0-9]*\),.*/\1/p')
  [ -n "$whole" ] || return 0 # Redis will say what is wrong

  rest() { tail -c "+$((whole + 1))" "$file"; }
  lines() { rest | grep -aicE "^$1.\$" || true; } # the dot is the carriage return
  # Only one command, or one transaction that has no end, can have been under way. More was acknowledged.
  if [ "$(lines EXEC)" -gt 0 ] || { [ "$(lines MULTI)" -eq 0 ] && [ "$(lines '\*[0-9]+')" -gt 1 ]; }; then
    echo "$file is damaged after byte $whole, and finished writes follow, so nothing was cut." \
      "Restore a backup, or keep a copy and give up those writes with: truncate -s $whole '$file'" >&2
    return 1
  fi
  copy=$(mktemp "${folder%/*}/before-repair-$(date -u +%Y%m%dT%H%M%SZ)-XXXX.aof")
  cp "$file" "$copy" || { rm "$copy" && return 1; }
  sync "$copy" "${copy%/*}"
  cut=$(rest | wc -c)
  zeros=$(rest | tr -cd '\0' | wc -c)
  truncate -s "$whole" "$file"
  echo "Redis's append-only file ended in an unfinished write, as after a power cut. Its last $cut bytes were cut," \
    "$zeros of them zeros, and the $whole before them are kept. The file as it was: $copy" >&2
}

repair
exec "$@"
