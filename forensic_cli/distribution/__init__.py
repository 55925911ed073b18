"""Products of independent discrete LRs: exact, bounded and sampled."""
