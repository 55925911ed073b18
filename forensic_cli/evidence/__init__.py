"""The evidence table, and what it means."""
