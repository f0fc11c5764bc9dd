"""The loop of a trust region: model, move, and judge the models by the result."""

import math

import numpy as np

from evotell.core.arrays import Floats, Mask
from evotell.core.blas import one_core
from evotell.core.details import Details
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored
from evotell.core.stream import Stream
from evotell.strategies.local.modelled.attempts import HAIR, Attempt, Merit
from evotell.strategies.local.modelled.landscape import Landscape
from evotell.strategies.local.modelled.patience import Patience
from evotell.strategies.local.modelled.samples import Samples
from evotell.strategies.local.modelled.stencil import Stencil
from evotell.strategies.local.single import LocalSearch, quietly

_WIDEST, _FINE, _LAST = 0.5, 1e-6, 1e-11  # radii, as shares of the ranges
_BLURRED, _BLIND = 10, 1000  # blurs, in radii
_POOR, _GOOD = 0.1, 0.7  # shares of the promised gain
_GROWTH = 3
_STUCK = 1e-3  # a gain towards what is feasible, in radii


@state
class ModelSearch(LocalSearch[None]):
    """Moves a centre to the optimum of its models within a radius, one evaluation at a time.

    The centre may be infeasible. A move that fails shrinks the radius or, if the points that the
    models rest on are to blame, is followed by a probe.
    """

    reals: Mask
    radius: float
    samples: Samples
    scales: Floats
    merit: Merit
    patience: Patience
    attempt: Attempt
    sharp: bool = True
    """Whether the models' slopes were good enough for the radius."""
    stencil: Stencil | None = None

    @staticmethod
    def after(
        scored: Scored[None], told: Samples, reals: Mask, radius: float, patience: Patience
    ) -> ModelSearch:
        """A search that goes on from the best of some results."""
        best = scored.scores.best()
        start, centre = (scored.rows[best], scored.scores.at(best)), told.points[best]
        samples = (told[[best]] + told[told.informative()]).around(0)
        scales, merit = np.ones(len(centre)), Merit(*np.zeros((2, told.constraints.shape[1])))
        axes = Attempt(centre + np.diag(np.copysign(radius, 0.5 - centre)))
        search = ModelSearch(*start, reals, radius, samples, scales, merit, patience, axes)
        if len(samples) > len(centre):
            search.reason = search._choose(doubt=False)
        return search

    def ask(self, stream: Stream, /) -> Proposal[None]:
        """The attempt or, at the end of a fit, the points that measure its slopes."""
        if self.stencil:
            return Proposal(self.stencil.rows(), None)
        rows = np.tile(self.point, (len(self.attempt.points), 1))
        rows[:, self.reals] = self.attempt.points.clip(0, 1)
        return Proposal(rows, None)

    @quietly
    def tell(self, scored: Scored[None], /) -> None:
        """Learn from the attempt, and choose the next."""
        scores, samples = scored.scores, self.samples
        if scores.at(best := scores.best()) < self.score:
            self.move(scored.rows[best], scores.at(best))
        told = Samples.of(scored.rows[:, self.reals], scores, self._details(scored))
        outputs = samples.goals.size + samples.constraints.size
        with one_core(outputs * len(samples) + len(samples) ** 3):
            if self.stencil:
                more = self.stencil.take(np.where(scores.usable[:, None], told.goals, np.nan))
                self.reason: Reason | None = None if more else Reason.CONVERGED
                return
            self.reason = self._choose(doubt=self._learn(told))
        leading = self.score.usable and self.patience.lead(self.score) <= 1e-3 * self.score.value
        if self.reason is Reason.CONVERGED and samples.squares and leading:
            self.reason, self.stencil = None, Stencil(self.point, self.reals)

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.reason and super().stop()

    def report(self) -> Report:
        """The slopes at the end of a fit."""
        return Report(slopes=self.stencil.slopes if self.stencil else None)

    def _details(self, scored: Scored[None]) -> Details:
        """Results that lack them tell the models nothing, as failures do."""
        samples, details = self.samples, scored.details
        widths = samples.constraints.shape[1], samples.goals.shape[1] * samples.squares
        if details and (details.constraints.shape[1], details.residuals.shape[1]) == widths:
            return details
        return Details(*(np.full((len(scored), width), np.nan) for width in widths))

    def _learn(self, told: Samples) -> bool:
        """Move the centre and the radius, and say whether the models are in doubt."""
        attempt, useful, old = self.attempt, told.informative(), len(self.samples)
        move = told.points[0] - self.samples.points[0]
        length = math.hypot(*move) if told.squares else float(np.abs(move).max())
        samples = self.samples + told[useful]
        merits = self.merit.of(samples)
        merits[1:old] = math.inf
        # Until a move has set the penalties, a lower value may only be further from feasible.
        priced = self.patience.steps or not told.constraints.size or not samples.whole()[0]
        centre = int(merits.argmin()) if priced else 0
        self.samples = samples.around(centre)
        if attempt.constraints is not None:
            self.merit.check(attempt.constraints, told.constraints[0], length)
        if not attempt.promise:
            self.radius /= 1 if told.whole().any() else 1.2 if useful.any() else 2
            return False
        self.patience.promised(attempt.promise)
        ratio, within = (merits[0] - merits[centre]) / attempt.promise, min(length, self.radius)
        if ratio > _GOOD:
            self.radius = min(max(self.radius / 2, _GROWTH * length), _WIDEST)
        elif ratio > _POOR or (useful[0] and not self.sharp):
            self.radius = max(self.radius / 2, within)
        else:
            self.radius = max(self.radius / 4, within / 2)
        return not ratio > _POOR

    def _choose(self, *, doubt: bool) -> Reason | None:
        """Set the next attempt, unless the search has ended."""
        samples, patience = self.samples, self.patience
        if patience.spent(self.score, samples.goals[0], len(self.scales)):
            return Reason.STAGNATED
        while self.radius > _LAST:
            land = Landscape(samples, self.radius, self.scales)
            if not land.finite():
                return Reason.STAGNATED
            self.scales, blur = land.scales(), land.design.blur / self.radius
            self.sharp = blur <= _BLURRED
            if blur > (_BLURRED if doubt else _BLIND):
                self.attempt = self.merit.probe(land, (-1) ** patience.steps)
                return None
            self.attempt = self.merit.attempt(land)
            if self.sharp and self._futile():
                return Reason.STAGNATED
            length = float(np.abs(self.attempt.points - land.centre).max())
            rounding = 0 if land.breach(0 * land.centre) else math.ulp(samples.values()[0])
            if length > HAIR / 10 and self.attempt.promise > 128 * rounding:
                return None
            if self.sharp and self.radius <= _FINE:
                break
            # Before it ends, the slopes must be sharp on a fine scale.
            finer = min(self.radius, max(_FINE, self.radius / 1000))
            self.radius, doubt = self.radius / 4 if length > self.radius / 10 else finer, True
        return Reason.CONVERGED

    def _futile(self) -> bool:
        if self.merit.units is None:
            return self.patience.hopeless(self.score, self.attempt.promise)
        return max(self.patience.pace, self.attempt.promise) < _STUCK * self.radius
