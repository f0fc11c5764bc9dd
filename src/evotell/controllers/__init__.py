"""Strategies that run other strategies."""
