"""A descent along constraints, of which only the total violation is known."""
