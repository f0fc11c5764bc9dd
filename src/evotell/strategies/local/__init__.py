"""Searches that move a single point, to open or to finish the work of a population."""
