"""Glass type and glass source."""
