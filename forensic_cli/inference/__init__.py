"""Factors and variable elimination, shared by pedigrees and Bayesian networks."""
