"""An Optuna sampler that runs any evotell strategy."""

from evotell.core.extras import needs_extra

with needs_extra("optuna"):
    from evotell.integrations.optuna.sampler import EvotellSampler

__all__ = ["EvotellSampler"]
