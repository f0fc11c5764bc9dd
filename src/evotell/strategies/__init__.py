"""Search algorithms, one to a file."""
