"""Evaluations needed on continuous test suites, beside the peers."""
