"""Markers, mutation, pedigrees and their likelihoods."""
