"""What the search knows: the front, a small population on it, and the latest other results."""

import math

import numpy as np

from evotell.core.arrays import Floats, Ints, pick
from evotell.core.domain import Domain
from evotell.core.dominance import Scale, evenly, undominated
from evotell.core.family import size_cap
from evotell.core.ordering import Population
from evotell.core.several import Several
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.strategies.frontier.gain import gains, survivors
from evotell.strategies.frontier.scaling import spreads, working_scale

_FRONT, _OTHERS = 2500, 1000  # points
_ELITE = 200
_RECENT = 50  # results, which set the scale of a front that is too small to have one
_FIRST = 30  # results, which lie all over the space
_LEAP = 0.2  # the most that one gain counts for, as a share of the front
_ENDS = 0.15  # the share of the first parents that are best in one objective


@state
class Atlas:
    """Evaluated points, the oldest first, in bounded memory."""

    seen: Population
    constraints: Floats
    """Each constraint that was told by itself, or NaN."""
    serials: Ints
    """Rising numbers, by which a point is found again after older ones have gone."""
    promise: Floats
    """What each point gained when it was new, and its children since."""
    front: Ints
    elite: Ints
    """Far fewer than the front, and chosen by their gains, so that a good gene spreads fast."""
    scale: Scale
    breadths: Floats
    """The spreads of the first results."""
    room: int
    told: int = 0

    @staticmethod
    def of(domain: Several[Domain]) -> Atlas:
        """One that knows nothing."""
        nobody, none = domain.nobody(), np.empty(0, np.int64)
        scale, room = Scale.of(nobody.scores.objectives), max(_ELITE, size_cap(domain))
        return Atlas(
            nobody, np.empty((0, 0)), none, np.empty(0), none, none, scale, scale.span, room
        )

    def places(self, which: Ints) -> Floats:
        """The objectives of some points, on the scale of the front."""
        return self.scale.tilted(self.seen.scores.objectives[which])

    def add(self, scored: Population, constraints: Floats | None) -> Floats:
        """Take in results, and say what each has gained."""
        scores, new = scored.scores, len(self.seen) + np.arange(len(scored))
        feasible = scores.violations == 0
        found = gains(self.scale.tilted(scores.objectives), self.places(self.front))
        gained = np.where(feasible, found.clip(0, _LEAP), 0)
        self._append(scored, constraints, gained)
        if gained.any():
            front = np.append(self.front, new[gained > 0])
            self.front = front[undominated(self.seen.scores.objectives[front])]
        self._rescale()
        size = min(6 + round(0.6 * math.sqrt(self.told)), _ELITE)
        for newcomers in np.array_split(new[feasible], 1 + len(new) // _ELITE):
            elite = np.append(self.elite, newcomers)
            self.elite = elite[survivors(self.places(elite), size)] if len(elite) > size else elite
        self._forget()
        return gained

    def credit(self, parents: Ints, gained: Floats) -> None:
        """Let the promise of some points, given by their serials, follow their children's gains."""
        for serial in np.unique(parents):
            index = self.serials.searchsorted(serial)
            if serial in self.serials[index : index + 1]:
                self.promise[index] = self.promise[index] / 2 + gained[parents == serial].max() / 4

    def parents(self, count: int, elite: float, stream: Stream) -> Ints:
        """Points to go on from: ends, a share from the elite, and the rest by their promise.

        Until a point is feasible, they are those with the least violations.
        """
        kinds, uniforms = stream.uniform((2, count))
        if not len(self.front):
            least = self.seen.scores.violations.argsort(kind="stable")[:5]
            return least[pick(uniforms**3, len(least))]
        weights = np.cumsum(self.promise[self.front] ** 2 + 1e-100)
        chosen = self.front[weights.searchsorted(uniforms * weights[-1])]
        chosen = np.where(kinds < elite, self.elite[pick(uniforms, len(self.elite))], chosen)
        ends = self.front[self.places(self.front).argmin(axis=0)]
        share = _ENDS / (1 + self.told / 1000)
        return np.where(kinds < share, ends[pick(uniforms, len(ends))], chosen)

    def _append(self, scored: Population, constraints: Floats | None, gained: Floats) -> None:
        if constraints is None:
            constraints = np.full((len(scored), self.constraints.shape[1]), np.nan)
        elif constraints.shape[1] != self.constraints.shape[1]:
            self.constraints = np.full((len(self.seen), constraints.shape[1]), np.nan)
        self.seen = Population.join(self.seen, scored)
        self.constraints = np.concatenate([self.constraints, constraints])
        self.serials = np.append(self.serials, self.told + np.arange(len(scored)))
        self.promise = np.append(self.promise, gained)
        self.told += len(scored)

    def _rescale(self) -> None:
        objectives = self.seen.scores.objectives
        some = np.append(self.elite, self.front[-_FRONT // 10 :])
        ends = self.front[objectives[self.front].argmin(axis=0)] if len(self.front) else some
        front = objectives[np.intersect1d(np.append(some, ends), self.front)]
        if self.told <= _FIRST or not self.breadths.any():
            self.breadths = spreads(objectives, Scale.of(objectives).low)
        self.scale = working_scale(front, objectives[-_RECENT:], self.breadths)

    def _forget(self) -> None:
        most, others = min(_FRONT, self.room), min(_OTHERS, self.room)
        if len(self.front) > most:
            self.front = self.front[evenly(self.places(self.front), most * 4 // 5)]
        if len(self.seen) <= len(self.front) + 2 * others:
            return
        least = self.seen.scores.violations.argmin()
        latest = np.arange(len(self.seen) - others, len(self.seen))
        kept = np.unique(np.concatenate([self.front, self.elite, latest, [least]]))
        self.front, self.elite = kept.searchsorted(self.front), kept.searchsorted(self.elite)
        self.seen, self.constraints = self.seen[kept], self.constraints[kept]
        self.serials, self.promise = self.serials[kept], self.promise[kept]
