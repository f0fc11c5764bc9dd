"""Running the caller's functions in other processes, for `minimize` and for studies."""
