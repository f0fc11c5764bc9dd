"""Search algorithms, a file or a folder for each."""
