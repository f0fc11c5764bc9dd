"""Comparisons with other optimizers."""
