"""Discrete Bayesian networks: exact LRs and posteriors."""
