"""Noisy objectives: repeated evaluations around any strategy, and an estimate with its error."""

from evotell.controllers.noisy.search import Noisy

__all__ = ["Noisy"]
