#!/usr/bin/env bash
# command.sh PATH_OF_THE_COMMAND: a script that was written against release 0.2, with the commands and flags that it added.
set -Eeuo pipefail
zcodecs=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "command.sh: lines $LINENO ${BASH_LINENO[*]}: $BASH_COMMAND" >&2' ERR
cd "$work"

exits_with() {
    local status=0
    "$zcodecs" "${@:2}" > /dev/null 2>&1 || status=$?
    [ "$status" = "$1" ]
}

for array in "$here"/arrays/*/*; do
    "$zcodecs" read "$array" -o - | cmp - "$(dirname "$array").bin"
    exits_with 0 check "$array" --data
done
for stream in "$here"/streams/*; do
    "$zcodecs" decompress --codec "$(basename "$stream")" "$stream" -o - | cmp - "$here/arrays/int16.bin"
done
"$zcodecs" decompress "$here/streams/lz4-frame" -o - | cmp - "$here/arrays/int16.bin"

source=$here/arrays/float32/zstd
exits_with 0 recode "$source" planned --codecs auto --dry-run
[ ! -e planned ]
exits_with 0 recode "$source" exact --chunks y=all,x=8 --shards 4MiB --codecs auto --prefer size --verify --resume
exits_with 0 diff "$source" exact
exits_with 0 recode "$source" rounded --max-error 1% --readers zarr-python
exits_with 1 diff "$source" rounded
exits_with 0 diff "$source" rounded --max-error 1%
for command in "info exact" "check exact" "compare exact --codecs lz4" "diff exact exact" "recode exact again"; do
    "$zcodecs" $command --json | python3 -m json.tool > /dev/null
done
echo "command.sh: passed"
