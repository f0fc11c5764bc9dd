"""The best step within some planes and a box: a small quadratic program."""

from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import nnls

from evotell.core.arrays import Floats, Mask

_OUT_OF_REACH = 1e5  # times the distance to the farthest plane that must be crossed


class Step(NamedTuple):
    """A step, and the Lagrange multiplier of each plane."""

    move: Floats
    prices: Floats

    @property
    def blocked(self) -> Mask:
        """The planes that hold it back."""
        return self.prices > 0


class Region(NamedTuple):
    """The steps from `low` to `high` that go at most `room` along each normal."""

    low: Floats
    high: Floats
    normals: Floats
    room: Floats

    def shortest(self) -> Step | None:
        """The shortest step, if there is any."""
        return self.nearest(np.zeros(len(self.low)), np.eye(len(self.low)))

    def lowest(self, slopes: Floats, curvatures: Floats, axes: Floats) -> Step | None:
        """The step that is lowest on a quadratic, which has positive curvatures along its axes."""
        root = axes / np.sqrt(curvatures)
        return self.nearest(-root.dot(slopes.dot(root)), root)

    def nearest(self, wanted: Floats, root: Floats) -> Step | None:
        """The step `wanted + root @ z` with the least |z| (Lawson and Hanson, 1974, ch. 23)."""
        low, high, normals, room = self
        walls = np.concatenate([normals @ root, root, -root])
        lengths = np.linalg.norm(walls, axis=1)
        gaps = np.concatenate([room - normals.dot(wanted), high - wanted, wanted - low]) / lengths
        if (scale := -gaps.min()) <= 0:
            return Step(wanted, np.zeros(len(room)))
        if not np.isfinite(gaps).all():
            return None
        system = np.column_stack([walls / lengths[:, None], gaps / scale]).T
        near, weights = gaps < _OUT_OF_REACH * scale, np.zeros(len(gaps))
        try:
            weights[near], residual = nnls(system[:, near], -np.eye(len(system))[-1])
        except RuntimeError:  # it cycled
            return None
        if residual < 1 / _OUT_OF_REACH:
            return None
        factor = scale / residual**2
        z = system[:-1].dot(weights) * -factor
        return Step(wanted + root.dot(z), (factor * weights / lengths)[: len(room)])
