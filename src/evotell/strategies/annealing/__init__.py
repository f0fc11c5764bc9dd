"""Simulated annealing on permutations."""
