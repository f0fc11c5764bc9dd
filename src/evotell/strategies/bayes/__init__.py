"""Bayesian optimization: a Gaussian process in a trust region."""
