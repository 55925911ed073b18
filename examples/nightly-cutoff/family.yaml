# A cutoff belongs to one panel and one set of typed relatives, so each family has a file like this.
# Paths are relative to it. All genotypes and frequencies are synthetic.
freqs: ../synthetic-freqs.tsv
simulate:
  pedigree: ../missing-grandchild/family.ped
  missing: grandchild
  given: ../missing-grandchild/references.tsv
  count: 10000
