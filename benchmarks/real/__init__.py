"""Engineering problems, beside the best general solvers for them."""
