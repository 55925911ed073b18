#!/usr/bin/env bash
# A stain matches nobody. Is a brother or a parent of its donor in the database?
# All genotypes and frequencies are synthetic: D057 is a sibling of the donor, and D142 a child.
set -euo pipefail
cd "$(dirname "$0")"

freqs=(--freqs ../synthetic-freqs.tsv)
size=$(($(wc -l < database.tsv) - 1))
threshold=1000

for relationship in full-siblings parent-child; do
  printf '\nBefore the search, for %s: the chance that a true relative passes an LR of %s (hp),\n' \
    "$relationship" "$threshold"
  printf 'and the false hits to expect among %s unrelated profiles (hd).\n\n' "$size"
  forensic lr distribution "${freqs[@]}" --given stain.tsv --relationship "$relationship" |
    forensic exceed -t "$threshold" --database-size "$size" --format table
done

printf '\nThe hits:\n\n'
forensic lr search database.tsv "${freqs[@]}" --target stain.tsv \
  --relationship full-siblings,parent-child --min-lr "$threshold" --format table
