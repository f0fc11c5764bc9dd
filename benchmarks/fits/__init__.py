"""Evaluations needed by least-squares fits, beside the peers."""
