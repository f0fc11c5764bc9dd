"""Noisy objectives: `Noisy` beside the noise handler of pycma."""
