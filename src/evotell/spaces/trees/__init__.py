"""Formulas: expression trees over the user's primitives, variables and constants."""

from evotell.spaces.trees.formula import Formula
from evotell.spaces.trees.grammar import Grammar
from evotell.spaces.trees.space import Trees

__all__ = ["Formula", "Grammar", "Trees"]
