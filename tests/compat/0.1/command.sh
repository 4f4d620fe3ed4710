#!/usr/bin/env bash
# command.sh PATH_OF_THE_COMMAND: a script that was written against release 0.1, with every command and flag.
set -Eeuo pipefail
zcodecs=$(realpath "$1")
arrays=$(realpath "$(dirname "$0")/arrays")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "command.sh: lines $LINENO ${BASH_LINENO[*]}: $BASH_COMMAND" >&2' ERR
cd "$work"

holds() { "$zcodecs" read "$1" -o - | cmp - "$2"; }
# Reads to the end. `grep -q` would close the pipe early, which fails the command that writes.
contains() { grep "$1" > /dev/null; }
exits_with() {
    local status=0
    "$zcodecs" "${@:2}" > /dev/null 2>&1 || status=$?
    [ "$status" = "$1" ]
}

for array in "$arrays"/*/*; do
    holds "$array" "$(dirname "$array").bin"
    exits_with 0 check "$array" --data
done

source=$arrays/int16/zstd values=$arrays/int16.bin
"$zcodecs" --version | contains '^zcodecs '
"$zcodecs" info "$source" | contains int16
"$zcodecs" read "$source" --region :1,0:4 --output - | cmp - <(head -c 8 "$values")
"$zcodecs" read "$source" -o values.npy --threads 1 --no-verify --limit decoded_bytes=1MiB --elementsize-0 item-size
exits_with 2 read "$source" -o values.npy
exits_with 0 read "$source" -o values.npy --force --elementsize-0 no-shuffle
exits_with 1 read "$source" -o - --limit elements=10
exits_with 2 read

"$zcodecs" write values.npy written --chunks 16,16 --codecs shard:8x8,zstd:9 --fill-value -1 --store-empty-chunks
holds written "$values"
"$zcodecs" write - written --metadata "$source/zarr.json" --force < "$values"
holds written "$values"
for codecs in blosc:zstd:3:bitshuffle transpose:1x0,bytes:big,gzip:level=6,crc32c scale_offset:2:1,cast_value:int32,shuffle,lz4 \
    '[{"name": "bytes", "configuration": {"endian": "big"}}]'; do
    exits_with 0 recode "$source" recoded --chunks 12,32 --codecs "$codecs" --force
    holds recoded "$values"
done
"$zcodecs" compare "$source" --codecs zstd:1 --codecs lz4 | contains lz4

"$zcodecs" compress --codec zstd:19 --long 20 "$values" --output values.zst --force
"$zcodecs" decompress --codec zstd --long 20 values.zst -o - --force | cmp - "$values"
"$zcodecs" compress --codec gzip:6 - -o - < "$values" | gzip -d | cmp - "$values"
for shell in bash elvish fish powershell zsh; do
    "$zcodecs" completions $shell > script
    grep -q recode script
done
echo "command.sh: passed"
