# A laboratory's defaults. Use with --config, or name this file in FORENSIC_CONFIG.
freqs: synthetic-freqs.tsv # relative to this file
rate-female: 0.0005
rate-male: 0.002

combine:
  scale: enfsi
