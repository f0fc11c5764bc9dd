"""The quality of the population strategies, beside their peers."""
