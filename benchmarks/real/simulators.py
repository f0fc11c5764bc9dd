"""Small simulators of everyday engineering jobs. Each takes a vector, and lower is better."""

import numpy as np

_RANDOM = np.random.default_rng(11)


def _truss_geometry():
    nodes = 360.0 * np.array([[2, 1], [2, 0], [1, 1], [1, 0], [0, 1], [0, 0]])
    bars = [(4, 2), (2, 0), (5, 3), (3, 1), (2, 3), (0, 1), (4, 3), (5, 2), (2, 1), (3, 0)]
    strain, lengths = np.zeros((10, 6, 2)), np.zeros(10)
    for index, (start, end) in enumerate(bars):
        lengths[index] = np.linalg.norm(span := nodes[end] - nodes[start])
        strain[index, [start, end]] = np.outer([-1, 1], span) / lengths[index] ** 2
    return strain[:, :4].reshape(10, 8), lengths


_STRAIN, _LENGTHS = _truss_geometry()
_LOADS = np.array([0, 0, 0, -100.0, 0, 0, 0, -100.0])


def truss(areas):
    """The weight of the ten-bar truss, with a penalty on stress and on sag."""
    moves = np.linalg.solve(1e4 * (_STRAIN.T * areas * _LENGTHS) @ _STRAIN, _LOADS)
    excess = np.append(abs(1e4 * _STRAIN @ moves) / 25, abs(moves) / 2) - 1
    return 0.1 * areas @ _LENGTHS * (1 + 3 * excess.clip(0).sum())


_TOWNS = _RANDOM.normal(_RANDOM.random((15, 1, 2)), 0.05, (15, 8, 2)).reshape(-1, 2) @ [1, 1j]
_DEMAND = _RANDOM.lognormal(0, 0.8, len(_TOWNS))


def depots(x):
    """The freight from eight depots to 120 towns, each served by the nearest."""
    return _DEMAND @ abs(_TOWNS[:, None] - x.view(complex)).min(axis=1)


_WINDS = np.exp(2j * np.pi * np.arange(8) / 8)[:, None, None]
_OFTEN = np.array([4, 9, 5, 2, 3, 6, 2, 1]) / 32


def wind_farm(x):
    """The share of power that twelve turbines lose in each other's wakes."""
    offsets = (x.view(complex) - x.view(complex)[:, None]) / _WINDS
    width = 1 + 0.1 * abs(offsets.real)
    behind = (offsets.real >= 0) & ~np.eye(len(x) // 2, dtype=bool)  # also on the very same spot
    wakes = behind * (0.6 / width**2) ** 2 * np.exp(-((offsets.imag / width) ** 2))
    return 1 - _OFTEN @ ((1 - np.sqrt(wakes.sum(axis=1)).clip(max=1)) ** 3).mean(axis=1)


_DELAYS = np.exp(-1j * np.pi * np.r_[0:0.3:20j, 0.38:1:30j])[:, None]


def low_pass(x):
    """The worst error of a recursive filter of three sections: radii and angles, then a gain."""
    roots = x[:6] * np.exp(1j * x[6:12])
    sizes = abs((1 - roots * _DELAYS) * (1 - roots.conj() * _DELAYS))
    gain = x[12] * (sizes[:, :3] / sizes[:, 3:]).prod(axis=1)
    return max(abs(gain[:20] - 1).max(), 3 * gain[20:].max())


_HOURS = np.arange(48)
_PRICE = 40 + 25 * np.sin(_HOURS / 3.8 - 2) + _RANDOM.normal(0, 8, 48)
_NEED = 3 + 1.5 * np.sin(_HOURS / 3.8 - 1.5)


def pumping(flows):
    """Two days' bill for filling a tank hour by hour, with starts, and levels out of range."""
    level = 12 + (flows - _NEED).cumsum()
    wrong = (4 - level).clip(0).sum() + (level - 25).clip(0).sum() + 3 * max(12 - level[-1], 0)
    return _PRICE @ (flows + 0.03 * flows**2) + 60 * np.count_nonzero(flows > 1) + 200 * wrong


_TIMES = np.linspace(0, 10, 60)


def _ringing(x):
    size, decay, pitch, phase = x.reshape(4, -1, 1)
    return (size * np.exp(-decay * _TIMES) * np.sin(pitch * _TIMES + phase)).sum(axis=0)


_RECORDED = _ringing(np.array([3.1, 0.9, 1.7, 0.5, 0.1, 0.25, 2.2, 6.9, 9.4, 0.4, 4.0, 5.5]))
_RECORDED += _RANDOM.normal(0, 0.05, 60)


def modes(x):
    """The misfit of three damped oscillations to a noisy record."""
    return np.square(_ringing(x) - _RECORDED).sum()


SIMULATORS = {
    "truss": (truss, [0.1] * 10, [40] * 10),
    "depots": (depots, [0] * 16, [1] * 16),
    "wind farm": (wind_farm, [0] * 24, [30, 20] * 12),
    "low pass": (low_pass, [0] * 12 + [1e-3], [1] * 3 + [0.98] * 3 + [np.pi] * 6 + [0.5]),
    "pumping": (pumping, [0] * 48, [8] * 48),
    "modes": (modes, [0] * 12, np.repeat([5, 2, 15, 2 * np.pi], 3)),
}
"""By name: the function, and its lower and upper bounds."""
