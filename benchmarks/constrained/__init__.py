"""Evaluations needed on problems with constraints, beside the peers."""
