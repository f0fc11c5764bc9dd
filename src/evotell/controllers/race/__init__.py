"""Independent runs in lanes, until enough of them have found the same best."""
