"""NSGA-II, and its operators for reals."""
