"""Budgets of 30 to 300 evaluations."""
