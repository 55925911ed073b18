"""Text to typed objects and back: every file is read or written here."""
