"""Bits beside the figures of P3's authors, and tours beside pymoo."""
