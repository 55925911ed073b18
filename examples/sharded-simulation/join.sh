#!/usr/bin/env bash
# Joins shards in order, under one header. The result has the bytes of a run without --shard.
#
# Usage: join.sh FOLDER SHARDS RESULT_FILE
#
# -o leaves no file for a shard that failed, so a result is only ever made from all of them.
set -euo pipefail

parts=$1 shards=$2 result=$3
trap 'rm -f "$result.partial"' EXIT

{
  head -n 1 "$parts/1-of-$shards.tsv"
  for shard in $(seq "$shards"); do
    tail -n +2 "$parts/$shard-of-$shards.tsv"
  done
} > "$result.partial"
mv "$result.partial" "$result"
