#!/usr/bin/env bash
# A grandmother looks for her son's daughter: from the first assessment to the report.
# All genotypes and frequencies are synthetic.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

family=(--pedigree family.ped --missing grandchild --freqs ../synthetic-freqs.tsv)
step() { printf '\n%s\n\n' "$*"; }

step "1. With the grandmother alone, how often would the LR pass 10,000?"
forensic lr distribution "${family[@]}" --given references.tsv |
  forensic exceed -t 10000 --format table

step "2. Who would add the most weight?"
forensic lr distribution "${family[@]}" --given references.tsv --candidates aunt,uncle,grandfather \
  --format table

step "3. The grandfather has died, so the aunt is typed. Simulated error rates at an LR of 1,000:"
forensic profiles references.tsv aunt.tsv -o "$work/relatives.tsv"
forensic simulate "${family[@]}" --given "$work/relatives.tsv" -n 5000 -o "$work/simulated.tsv"
forensic threshold "$work/simulated.tsv" -t 1000 --format table

step "4. The share of the weight that one marker may carry, for this panel and these relatives:"
forensic fragility "$work/simulated.tsv" --calibrate --quantile 0.9 -o "$work/cutoff.tsv"
cat "$work/cutoff.tsv"

step "5. Three women come forward. At prior odds of 1 to 500:"
forensic lr kinship "${family[@]}" "$work/relatives.tsv" claimants.tsv -o "$work/evidence.tsv"
forensic combine "$work/evidence.tsv" --prior-odds 1:500 --scale enfsi --format table

step "6. For the report:"
forensic fragility "$work/evidence.tsv" --cutoff "$work/cutoff.tsv" --threshold 1000 |
  awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
    { print $at["case"] " (" $at["flag"] "): " $at["statement"] }'
