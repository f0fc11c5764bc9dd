"""Whether a strategy can serve a run."""

from typing import cast

from evotell.controllers.auto import Auto
from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.core.strategy import Part, Strategy

MAX_NUMBERS = 200_000_000
"""The most numbers that a population may hold."""


def as_strategy(space: object, strategy: object, objectives: int) -> Strategy[Domain]:
    """The strategy or else the default, once it and all of its parts are known to suit a run."""
    if not isinstance(space, Space):
        raise TypeError(f"space must be one such as Box(low=0, high=1, dim=3), got {space!r:.80}")
    strategy = Auto() if strategy is None else strategy
    if not isinstance(strategy, Strategy):
        raise TypeError(f"strategy must be one such as CMAES(), got {strategy!r:.80}")
    domain: Domain = space.domain
    for part in strategy.parts():
        if isinstance(part, Part):
            part.check(domain)
        # Only by itself does `Auto` change its plan for several objectives.
        if isinstance(part, Strategy) and not (part is strategy and isinstance(part, Auto)):
            part.check_objectives(objectives)
        if isinstance(part, Strategy) and (part.size or 0) * domain.width > MAX_NUMBERS:
            raise ValueError(
                f"a population of {part.size:,} with {domain.width:,} variables "
                f"is past the limit of {MAX_NUMBERS:,} numbers"
            )
    return cast("Strategy[Domain]", strategy)
