#!/usr/bin/env bash
# Runs job.yaml in shards on this machine's cores, with GNU parallel.
#
# Usage: parallel.sh RESULT_FILE [SHARDS]
set -euo pipefail

result=${1:?usage: parallel.sh RESULT_FILE [SHARDS]}
shards=${2:-4}
here=$(dirname "$0")
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT

seq "$shards" | parallel --halt now,fail=1 --quote \
  forensic simulate --config "$here/job.yaml" --shard "{}/$shards" -o "$parts/{}-of-$shards.tsv"
bash "$here/join.sh" "$parts" "$shards" "$result"
