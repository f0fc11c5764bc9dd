"""The library's own time, beside its peers'."""
