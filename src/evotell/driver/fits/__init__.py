"""Least squares: `fit`, its `Fit`, and the parameters' uncertainties."""
