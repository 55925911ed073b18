"""Weigh forensic evidence. The subpackages below `io` are plain libraries."""

__version__ = "0.1.0"
