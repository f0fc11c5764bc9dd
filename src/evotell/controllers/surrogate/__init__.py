"""Screening by a linear-quadratic model (N. Hansen, "A global surrogate assisted CMA-ES")."""
