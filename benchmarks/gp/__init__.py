"""Symbolic regression: `GP` beside DEAP."""
