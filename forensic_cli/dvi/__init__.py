"""Disaster victim identification."""
