"""Exact samples of a finite Markov chain's stationary distribution, by coupling from the past."""

from evotell.exact.chain import MarkovChain
from evotell.exact.obstacles import NoCoalescence

__all__ = ["MarkovChain", "NoCoalescence"]
