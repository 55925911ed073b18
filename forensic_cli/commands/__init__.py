"""One module per command: options, read, call, report. No arithmetic."""
