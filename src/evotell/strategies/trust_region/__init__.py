"""A local search on an interpolated quadratic."""
