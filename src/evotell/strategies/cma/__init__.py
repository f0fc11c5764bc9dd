"""CMA-ES, after N. Hansen, "The CMA Evolution Strategy: A Tutorial" (arXiv:1604.00772)."""
