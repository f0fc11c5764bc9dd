"""A greedy search on bits and orders."""
