"""More models: `TRIED` were also in view when the defaults were chosen, and `HELD_OUT` were not."""

import numpy as np

from benchmarks.fits.problems import Fit, T, integrate


def dose_response(bottom, top, log_middle, hill):
    return bottom + (top - bottom) / (1 + 10 ** (hill * (log_middle - np.linspace(-9, -3, 24))))


def rational(a, b, c, d, e, f):
    u = 4 * T
    return (a + b * u + c * u * u) / (1 + d * u + e * u * u + f * u**3)


def doublet(a, at_a, b, at_b, width, slope):
    return a / (1 + ((T - at_a) / width) ** 2) + b / (1 + ((T - at_b) / width) ** 2) + slope * T


def epidemic(contact, incubation, recovery, log_seed):
    def slope(s, e, i):
        return -contact * s * i, contact * s * i - incubation * e, incubation * e - recovery * i

    return integrate(slope, [1.0, 0.0, 10**log_seed], 0.5, 120, 4)[:, 2]


def impedance(log_series, log_first, log_time, log_second, log_slow, exponent):
    s = 1j * np.geomspace(0.1, 1e5, 25)
    z = 10**log_series + 10**log_first / (1 + s * 10**log_time)
    z += 10**log_second / (1 + (s * 10**log_slow) ** exponent)
    return np.log(z).view(float)


def retention(residual, saturated, log_alpha, n):
    suction = 10**log_alpha * np.geomspace(1, 1e4, 20)
    return residual + (saturated - residual) / (1 + suction**n) ** (1 - 1 / n)


TRIED = [
    Fit(dose_response, [(-50, 4, 100), (0, 96, 400), (-11, -7.3, -1), (0.1, 1.4, 6)], noise=0.05),
    Fit(rational, [(0, 1.2, 10), (0, 7, 30), (0, 2, 30), (0, 0.9, 5), (0, 0.4, 5), (0, 0.3, 2)], noise=0.01),
    Fit(doublet, [(0, 3, 20), (0, 0.2, 1), (0, 5, 20), (0, 0.45, 1), (0.01, 0.06, 0.4), (-5, 1, 5)], noise=0.04),
    Fit(epidemic, [(0.05, 0.9, 3), (0.05, 0.3, 1.5), (0.02, 0.15, 1), (-7, -3, -1)], noise=0.03, rounded=True),
    Fit(impedance, [(-1, 1, 4), (0, 2, 5), (-6, -3.8, 0), (0, 2.6, 5), (-4, -0.7, 2), (0.4, 0.8, 1)], noise=0.01),
    Fit(retention, [(0, 0.07, 0.3), (0.2, 0.43, 0.8), (-4, -1.4, 0), (1.05, 1.6, 8)], noise=0.02),
]  # fmt: skip


def absorption(log_uptake, log_clearance, log_out, log_back, volume):
    uptake, clearance, out, back = (10**k for k in (log_uptake, log_clearance, log_out, log_back))

    def slope(gut, blood, tissue):
        moved = out * blood - back * tissue
        return -uptake * gut, uptake * gut - clearance * blood - moved, moved

    return integrate(slope, [100.0, 0.0, 0.0], 0.1, 120, 4)[:, 1] / volume


def diode(log_current, ideality, log_leak, light):
    volts = 0.7 * T
    return np.arcsinh(
        10**log_current * np.expm1(volts / (0.026 * ideality)) + volts * 10**log_leak - light
    )


def hardening(modulus, strength, gain, rate, slope):
    strain = 0.1 * T**2
    return np.minimum(modulus * strain, strength - gain * np.expm1(-rate * strain) + slope * strain)


def spot(height, x, y, across, along, floor):
    u, v = np.meshgrid(T[::4], T[::4])
    return floor + height * np.exp(-(((u - x) / across) ** 2) - ((v - y) / along) ** 2)


def beacon(x, y, z, delay):
    stations = np.random.default_rng(3).uniform(-10, 10, (9, 3)) * (1, 1, 0.2)
    return np.linalg.norm(stations - (x, y, z), axis=1) + delay


def fermenter(rate, saturation, harvest, death, seed):
    def slope(cells, sugar):
        grown = rate * cells * max(sugar, 0) / (saturation + abs(sugar))
        return grown - death * cells, -grown / harvest

    return integrate(slope, [seed, 10.0], 0.2, 100, 5)


def resonances(a, first, damping, b, second, loss):
    w = 0.2 + 5 * T
    modes = a / (first**2 - w**2 + 2j * damping * first * w) + b / (
        second**2 - w**2 + 2j * loss * second * w
    )
    return np.log(abs(modes))


def vapour(a, b, c):
    return a - b / (c + 20 + 100 * T)


HELD_OUT = [
    Fit(absorption, [(-2, 0.2, 1), (-3, -0.6, 0.7), (-3, -0.3, 0.7), (-3, -0.7, 0.7), (1, 12, 80)], noise=0.02),
    Fit(diode, [(-13, -8.5, -4), (0.8, 1.4, 3), (-4, -0.8, 1), (0, 0.8, 5)], noise=0.005, rounded=True),
    Fit(hardening, [(1e4, 7e4, 3e5), (50, 280, 900), (0, 120, 800), (1, 45, 300), (0, 400, 5000)], noise=0.02),
    Fit(spot, [(0, 40, 200), (0, 0.7, 1), (0, 0.3, 1), (0.03, 0.15, 0.8), (0.03, 0.25, 0.8), (0, 8, 50)], noise=0.1),
    Fit(beacon, [(-30, 12, 30), (-30, -7, 30), (-30, 9, 30), (-20, 3, 20)], noise=0.005),
    Fit(fermenter, [(0.05, 0.5, 2), (0.1, 1.5, 10), (0.1, 0.45, 1), (0, 0.04, 0.5), (0.01, 0.1, 1)], rounded=True),
    Fit(resonances, [(0.1, 1, 8), (0.3, 1.3, 5), (0.01, 0.08, 0.5), (0.1, 2.5, 8), (0.3, 3.6, 5), (0.01, 0.05, 0.5)], noise=0.03),
    Fit(vapour, [(2, 8.07, 15), (300, 1730, 5000), (50, 233, 400)], noise=0.001),
]  # fmt: skip
