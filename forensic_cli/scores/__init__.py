"""Comparison scores to likelihood ratios."""
