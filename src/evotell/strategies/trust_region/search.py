"""A descent on interpolated quadratics, after M. Powell's NEWUOA (2006) and BOBYQA (2009).

Unlike those, it shapes its region to the Hessian, so that it learns a narrow valley as BFGS does.
"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from evotell.core.arrays import Floats, Rows
from evotell.core.blas import one_core
from evotell.core.domain import Domain
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Setup
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.local.handover import Handover
from evotell.strategies.local.single import Local, LocalSearch, Origin, quietly
from evotell.strategies.shared.arithmetic import rounding
from evotell.strategies.trust_region.model import Ellipsoid
from evotell.strategies.trust_region.progress import Progress
from evotell.strategies.trust_region.sample import Sample

_MAX_REALS = 100
_WORK = 50  # multiplications in a step, as a multiple of the cube of the variables
_POOR, _GOOD = 0.1, 0.7  # shares of the expected gain
_WIDEST, _CLOSE, _FINEST = 0.5, 1e-6, 1e-12  # shares of the ranges
_SETTLED = 1e-7  # a share of the rises close by
_CHECKS = 3


class TrustRegion(Local):
    """Descends to the nearest optimum, moving after every evaluation, even if values are rough.

    It starts from the best known point or else from a random one, and moves only real variables.
    It follows constraints, and models a fit's residuals, just as `QuasiNewton` does.
    """

    step_size: float = Field(default=0.2, gt=0, le=0.5)
    """How far it looks at first, as a share of each variable's range."""

    def check(self, domain: Domain, /) -> None:
        """Refuse a space with no reals, or too many."""
        super().check(domain)
        reals = np.count_nonzero(domain.levels == 0) if isinstance(domain, Cube) else 0
        if domain.cardinality > 1 and not 1 <= reals <= _MAX_REALS:
            raise ValueError(f"TrustRegion needs 1 to {_MAX_REALS} real variables, got {reals:,}")

    def _begin(self, domain: Cube, origin: Origin, setup: Setup, stream: Stream) -> AnySearch:
        """Known points near the start take the place of a design."""
        (point, score, reals), known = origin, setup.known
        radius = self.step_size * min(1, setup.scale)
        shape = np.eye(domain.width) if setup.shape is None else setup.shape
        with one_core(_WORK * domain.width**3):
            model = Ellipsoid.of(shape[reals][:, reals], radius)
            sample = Sample(reals, model, known.rows[:0], np.empty(0))
            progress = Progress(len(model.axes), setup.rival)
            search = TrustRegionSearch(point, score, sample, progress, stream, point[None])
            if search.score.usable:
                search.begin(known[(known.rows == point)[:, ~reals].all(axis=1)])
        handover = Handover(search, reals, setup.rival, radius, hasty=False)
        handover.notice(search.score.violation)
        return handover


@state
class TrustRegionSearch(LocalSearch[None]):
    """The points near the best, and those to be tried next."""

    sample: Sample
    progress: Progress
    stream: Stream
    rows: Rows
    purpose: Literal["start", "survey", "descend", "fill", "check"] = "start"
    promise: float = 0.0
    """The gain that a descending step is expected to bring."""
    length: float = 0.0
    """Of that step, in radii."""
    checks: int = 0

    @quietly
    def begin(self, known: Population) -> None:
        """Size the region to the points at hand, and look wherever those leave a gap."""
        sample, count = self.sample, self.progress.variables
        sample.add(known[:1])
        sample.add(known[1:][sample.admits(known.scores[1:], paired=False)])
        distances = np.sort(sample.distances())
        if len(distances := distances[distances > 0]) > count:
            sample.model.stretch(float(distances[count].clip(1e-3, 1)))
        if len(gaps := sample.model.gaps(sample.offsets)):
            self.rows, self.purpose = sample.around(gaps), "survey"
        elif self._fit():
            self._descend()

    def ask(self, stream: Stream, /) -> Proposal[None]:
        """One point, or two in each of several directions."""
        return Proposal(self.rows, None)

    @quietly
    def tell(self, scored: Scored[None], /) -> None:
        """Move to the best point, fit the model, and choose what to try next."""
        before, best = self.score, scored.scores.best()
        if (score := scored.scores.at(best)) < before:
            self.move(scored.rows[best], score)
        self.progress.add(len(scored), self.score.value)
        with one_core(_WORK * self.progress.variables**3):
            if self.progress.hopeless or not self.score.usable:
                self.reason: Reason | None = Reason.STAGNATED
            elif self.purpose == "start":
                self.begin(scored)
            elif not (admitted := self.sample.admits(scored.scores, paired=len(scored) > 1)).any():
                self._retreat()
            else:
                self.sample.add(scored[admitted])
                if self._fit():
                    self._respond(before.value - score.value)

    def shape(self) -> Floats | None:
        """The inverse Hessian, once it has had the evaluations to learn it."""
        model, count = self.sample.model, self.progress.variables
        if self.progress.evaluations < count * (count + 3) // 2 or not model.curvatures.min() > 0:
            return None
        bends = (model.curvatures / model.curvatures.max()).clip(1e-6)
        axes = np.zeros((count, len(self.point)))
        axes[:, self.sample.reals] = model.axes / model.reach / np.sqrt(bends)[:, None]
        with one_core(axes.size * len(self.point)):
            shape: Floats = axes.T @ axes
        return shape

    def _fit(self) -> bool:
        """Fit the model, or end where the values are level or too large to reckon with."""
        sample = self.sample
        if not ((rises := sample.rises).any() and sample.model.fit(sample.offsets, rises)):
            self.reason = Reason.STAGNATED
        return not self.reason

    def _retreat(self) -> None:
        """After failures, try again nearer."""
        self._shrink(0.5 if len(self.rows) > 1 else 0.75)
        if self.progress.stuck:
            self.reason = Reason.STAGNATED
        elif len(self.rows) > 1:
            self.rows = (self.rows + self.point) / 2
        else:
            # With half of the variables held, a step has a fair chance of passing along a cliff.
            whole = self.sample.downhill()
            part = self.sample.downhill(self.stream.uniform(len(whole)) < 0.5)
            gain = self.sample.model.gain
            self._take(part if gain(part) > 0.01 * gain(whole) else whole)

    def _respond(self, gain: float) -> None:
        sample, model = self.sample, self.sample.model
        if self.purpose == "check":
            self._conclude()
        elif self.purpose != "descend":
            self._descend()
        elif gain > _POOR * self.promise:
            factor = max(0.5, self.length * (2.3 if gain > _GOOD * self.promise else 1))
            model.stretch(min(factor, max(1, _WIDEST / model.reach)))
            self.progress.shrinkage = 1
            self._descend()
        elif self.progress.stuck:
            self._check()
        elif len(gaps := model.gaps(sample.offsets)):
            # The fault may lie with the points, and not with the size of the region.
            self._shrink(0.9)
            self.rows, self.purpose = sample.after(sample.towards(gaps[0])[None]), "fill"
        else:
            self._shrink(0.5)
            self._descend()

    def _shrink(self, factor: float) -> None:
        self.sample.model.stretch(factor)
        self.progress.shrinkage *= factor

    def _descend(self) -> None:
        self._take(self.sample.downhill())

    def _take(self, step: Floats) -> None:
        self.promise, self.length = self.sample.model.gain(step), math.sqrt(step.dot(step))
        self.rows, self.purpose = self.sample.after(step[None]), "descend"
        if self.promise <= self._rounding() or np.abs(self.rows - self.point).max() < _FINEST:
            self._check()

    def _check(self) -> None:
        """Look close by in every direction, since only new points can confirm an optimum."""
        sample, model = self.sample, self.sample.model
        self.checks += 1
        if self.checks > _CHECKS:
            self.reason = Reason.STAGNATED
            return
        # Any closer, and the rises would be lost in rounding.
        visible = math.sqrt(1e4 * self._rounding() / model.unit)
        model.stretch(max(_CLOSE / model.reach, min(visible, 1)))
        sample.forget()
        self.rows, self.purpose = sample.around(np.eye(len(model.axes))), "check"

    def _conclude(self) -> None:
        sample = self.sample
        negligible = max(self._rounding(), _SETTLED * sample.rises.mean())
        complete = len(sample.rises) == len(self.rows)
        if complete and sample.model.gain(sample.downhill()) <= negligible:
            self.reason = Reason.CONVERGED
        elif self.progress.stuck:
            self.reason = Reason.STAGNATED
        else:
            self._descend()

    def _rounding(self) -> float:
        return rounding(self.score.value)
