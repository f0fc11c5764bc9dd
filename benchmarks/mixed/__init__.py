"""Errors on problems with reals, integers and choices, beside the peers."""
