"""The machinery of `minimize`, `maximize`, `fit` and `pareto`. It loads on their first call."""
