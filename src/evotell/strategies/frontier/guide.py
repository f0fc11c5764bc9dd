"""The search of a local model for the points that would add most to the front."""

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Mask, Rows, pick
from evotell.core.stream import Stream
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.strategies.frontier.atlas import Atlas
from evotell.strategies.frontier.forecast import Forecast, Frame
from evotell.strategies.frontier.gain import gains
from evotell.strategies.frontier.moves import offspring, trials

MODELLED = 80
"""How many results a model is fitted to."""

_WIDE = 0.4  # the share of models that are fitted to a thinned, wider neighbourhood
_REACH = 1.5  # times the distance of the farthest of those results
_ROUNDS, _TRIALS, _LEADERS = 3, 72, 16
_CAUTION = 0.6  # the widest margin to a constraint, in usual errors
_NEIGHBOURS, _STRANGERS = 60, 40  # on the front, against which trials are first judged
_BROKEN = -1e9  # below any gain


@attrs.frozen(eq=False)
class Guide:
    """A forecast around one point, and the region in which it is trusted."""

    domain: Cube | BitStrings
    centre: Rows
    near: Rows
    """The points that it was fitted to, the nearest first."""
    radius: float
    forecast: Forecast
    front: Floats
    """The places of the front's points, the nearest first."""
    mates: Rows

    @staticmethod
    def around(domain: Cube | BitStrings, atlas: Atlas, parent: int, stream: Stream) -> Guide:
        """Fit the results near a point."""
        wide, stride, reach, caution = stream.uniform(4).tolist()
        rows, centre = atlas.seen.rows, atlas.seen.rows[parent]
        unordered = domain.unordered if isinstance(domain, Cube) else np.zeros(domain.width, bool)
        distances = _distances(rows, centre, unordered)
        every = round(max(1, len(rows) / MODELLED) ** stride) if wide < _WIDE else 1
        near = distances.argsort(kind="stable")[::every][:MODELLED]
        radius = _REACH * distances[near[-1]]
        if len(rows) < MODELLED:  # they are all over the space, and the model is still coarse
            radius = min(radius, _REACH * _remoteness(domain, centre)) * 0.2**reach
        frame = Frame.around(centre, rows[near], unordered)
        forecast = Forecast.of(atlas, near, frame, _CAUTION * caution)
        front = atlas.places(atlas.front)
        offsets = front - atlas.places(np.array([parent]))
        order = np.vecdot(offsets, offsets).argsort(kind="stable")
        mates = atlas.front[order[: _NEIGHBOURS // 2]] if len(order) > 3 else near
        return Guide(domain, centre, rows[near], radius, forecast, front[order], rows[mates])

    def best(self, count: int, stream: Stream) -> Rows:
        """Up to so many points, each of which is expected to add most to the front and the rest."""
        rows, places, violations = self._explore(12 * count, stream)
        merits, chosen = _merits(places, violations, self.front), list[int]()
        while len(chosen) < count and len(rows) and (not chosen or merits.max() > 0):
            chosen.append(best := int(merits.argmax()))
            merits = np.minimum(merits, gains(places, places[[best]]))
        return rows[chosen]

    def _explore(self, count: int, stream: Stream) -> tuple[Rows, Floats, Floats]:
        """The best trials of a few rounds, in which each round's leaders are the next's parents."""
        stride = max(1, len(self.front) // _STRANGERS)
        rivals = np.vstack([self.front[:_NEIGHBOURS], self.front[_NEIGHBOURS::stride]])
        leaders, tried = self.centre[None], set(map(bytes, self.near))
        found: list[tuple[Rows, Floats, Floats, Floats]] = []
        for turn in range(_ROUNDS):
            rows = _unseen(self._trials(leaders, turn, stream), tried)
            places, violations = self.forecast(rows)
            found.append((rows, places, violations, _merits(places, violations, rivals)))
            rows, places, violations, merits = map(np.concatenate, zip(*found, strict=True))
            order: Ints = (-merits).argsort(kind="stable")
            leaders = rows[order[:_LEADERS]] if len(rows) else leaders
        return rows[order[:count]], places[order[:count]], violations[order[:count]]

    def _trials(self, leaders: Rows, turn: int, stream: Stream) -> Rows:
        domain, uniforms = self.domain, stream.uniform((3, _TRIALS))
        parents = leaders[pick(uniforms[0] ** 2, len(leaders))]
        mates = leaders if turn % 2 else self.mates
        if not isinstance(domain, Cube):
            donors = self.near[pick(uniforms[1], len(self.near))]
            return offspring(domain, parents, mates[pick(uniforms[2], len(mates))], donors, stream)
        cloud = self.near[: max(5, len(self.near) // 2)] if turn < 2 else leaders
        radius = self.radius * 0.6**turn
        rows = trials(domain, parents, stream, cloud=cloud, mates=mates, radius=radius)
        steps = (rows - self.centre) * (domain.levels == 0)
        excess = 1 - self.radius / np.maximum(np.linalg.norm(steps, axis=1), self.radius + 1e-100)
        return domain.canonical(rows - steps * excess[:, None])


def _unseen(rows: Rows, seen: set[bytes]) -> Rows:
    """The rows that are not among some, each once. They join those."""
    places = {key: place for place, key in enumerate(map(bytes, rows)) if key not in seen}
    seen.update(places)
    return rows[list(places.values())]


def _remoteness(domain: Cube | BitStrings, row: Rows) -> float:
    extent = domain.extent if isinstance(domain, Cube) else None
    return float(extent.remoteness(row).max()) if extent else 1.0


def _distances(rows: Rows, centre: Rows, unordered: Mask) -> Floats:
    offsets = np.subtract(rows, centre, dtype=np.float64)
    offsets[:, unordered] = (offsets[:, unordered] != 0) / 2
    distances: Floats = np.sqrt(np.vecdot(offsets, offsets))
    return distances


def _merits(places: Floats, violations: Floats, front: Floats) -> Floats:
    return np.where(violations > 0, _BROKEN * (1 + violations), gains(places, front))
