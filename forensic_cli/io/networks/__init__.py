"""Readers of Bayesian networks. Each format gives drafts of nodes, which `draft.build` checks."""
