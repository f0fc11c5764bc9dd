"""The default's plans for reals, integers and choices."""

from evotell.core.strategy import Strategy
from evotell.spaces.cube import Cube
lazy from evotell.controllers.chain import Chain
lazy from evotell.controllers.hop import Hop
lazy from evotell.controllers.kick import Kick
lazy from evotell.controllers.opening import Opening
lazy from evotell.controllers.race.recipes import Portfolio
lazy from evotell.controllers.surrogate.search import Surrogate
lazy from evotell.strategies.bayes.search import Bayes
lazy from evotell.strategies.cma.search import CMAES
lazy from evotell.strategies.local.quasi_newton import QuasiNewton
lazy from evotell.strategies.local.sweep import Sweep
lazy from evotell.strategies.paced_de.search import PacedDE
lazy from evotell.strategies.trust_region.search import TrustRegion

# The most variables for each:
_SURROGATE = 12  # the time of its fit grows with their sixth power
_MODELS = 50
_LOCAL = 500

_BRANCHING = 400  # evaluations of the opening, if there are conditions
_STEP_SIZE = 0.12  # for the stages of a chain


def for_numbers(domain: Cube, runs: int | None) -> Strategy[Cube]:
    """A race of CMA-ES and differential evolution, opened and scouted by local searches."""
    paced = PacedDE(self_stop=True)
    if domain.width > _LOCAL:
        # As a main lane, it would take most of any usual budget, and lose on all that is smooth.
        return Portfolio(lanes=(CMAES(),), scouts=(paced,), runs=runs)

    def screened(cma: CMAES) -> Strategy[Cube]:
        return Surrogate(inner=cma) if domain.width <= _SURROGATE else cma

    opening, onward = _opening(domain), screened(CMAES(step_size=_STEP_SIZE))
    if domain.continuous or domain.levels.all():
        local = (QuasiNewton(), Sweep()) if domain.continuous else (Sweep(),)
        return Portfolio(
            lanes=(screened(CMAES()), paced),
            # What the local searches leave unsolved is rough, and calls for a larger population.
            size=3 * CMAES().first_size(domain) // 2,
            growth=1.6,
            runs=runs,
            first=Chain(stages=(*opening, Sweep(), onward)),
            scouts=(Chain(stages=local), CMAES()),
            challenger=Kick(inner=QuasiNewton() if domain.continuous else CMAES()),
        )
    rough, hop = CMAES(step_size=_STEP_SIZE, tolerance=0.025), Hop(inner=QuasiNewton())
    # A trust region ranks the settings in fewer evaluations, but takes more time for each.
    thrifty = Hop(inner=TrustRegion(), patience=4) if domain.width <= _MODELS else hop
    return Portfolio(
        lanes=(Chain(stages=(rough, hop, onward)),),
        runs=runs,
        first=Chain(stages=(*opening, thrifty, Sweep(), onward)),
        scouts=(Chain(stages=(Sweep(), QuasiNewton())),),
        challenger=Kick(inner=QuasiNewton()),
    )


def _opening(domain: Cube) -> tuple[Strategy[Cube], ...]:
    """What gets furthest in a few hundred evaluations, and then ends."""
    descent = QuasiNewton() if domain.continuous else None
    if domain.width > _MODELS:
        return (descent,) if descent else ()
    # Integers and choices are the explorer's alone to get right.
    turns = (20 if domain.continuous else 80) + 2 * domain.width
    finisher: Strategy[Cube] | None = None if domain.levels.all() else TrustRegion()
    if domain.conditions:
        # A hop to another branch lands far from its optimum, so fresh starts gain more.
        return (Opening(explorer=Bayes(), turns=turns, until=_BRANCHING, finisher=finisher),)
    if finisher and not domain.continuous:
        # A descent alone would leave the other workers to runs that start from nothing.
        finisher = Hop(inner=finisher)
    return (Opening(explorer=Bayes(), turns=turns, finisher=finisher, descent=descent),)
