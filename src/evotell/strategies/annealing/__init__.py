"""Simulated annealing on orders and subsets."""
