#!/usr/bin/env bash
# A man is missing. His grandmother, aunt and sister are typed, and so are three bodies.
# All genotypes and frequencies are synthetic.
set -euo pipefail
cd "$(dirname "$0")"

weigh() {
  forensic lr kinship profiles.tsv --pedigree family.ped --missing missing \
    --freqs ../synthetic-freqs.tsv "$@"
}

echo "Which body is the missing man, at prior odds of 1 to 1,000?"
echo
weigh | forensic combine --prior-odds 1:1000 --scale enfsi --format table
echo
echo "The evidence for body-2, marker by marker:"
echo
weigh --poi body-2 --format table
