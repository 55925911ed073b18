# The one job that parallel.sh and slurm.sbatch share: a missing grandchild, with three relatives
# still to be typed. Paths are relative to this file. All genotypes and frequencies are synthetic.
freqs: ../synthetic-freqs.tsv
seed: 1
simulate:
  pedigree: ../missing-grandchild/family.ped
  missing: grandchild
  typed: grandmother,aunt,uncle
  markers: D3S1358,vWA,D16S539,CSF1PO,TPOX,TH01
  count: 1000
  total: true
