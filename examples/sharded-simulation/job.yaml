# The one job that parallel.sh and slurm.sbatch share: a missing grandchild, with three relatives
# still to be typed. Paths are relative to this file. All genotypes and frequencies are synthetic.
freqs: ../synthetic-freqs.tsv
seed: 1
simulate:
  pedigree: ../missing-grandchild/family.ped
  missing: grandchild
  typed: grandmother,aunt,uncle
  markers: D3S1358,vWA,D16S539,CSF1PO,TPOX,D8S1179,D21S11,D18S51,TH01,FGA
  count: 2000
  total: true
