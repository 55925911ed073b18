"""Familias .fam files."""
