"""Spaces: what users search, and how its points look to them."""
