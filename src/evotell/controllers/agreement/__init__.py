"""Independent runs of growing size, until enough of them have found the same best value."""
