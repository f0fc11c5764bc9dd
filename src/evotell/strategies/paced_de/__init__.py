"""Differential evolution that paces itself to a budget."""
