"""Adapters that put evotell behind the interfaces of scipy, Optuna and gest-api."""
