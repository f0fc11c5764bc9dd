"""The sections of a report. Each yields blocks, or nothing if it does not apply."""
