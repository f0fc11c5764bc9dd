"""The paper's experiments, and the figures to compare with."""

from typing import Literal, NamedTuple

from evotell.controllers.coupled import Coupled
from evotell.core.doubling import Schedule
from evotell.strategies.gea import GEA


class Row(NamedTuple):
    """A row of one of the paper's tables."""

    experiment: Literal[1, 2, 3, 4]
    replicas: int  # r
    size: int  # n

    def gea(self) -> GEA:
        """The paper's algorithm."""
        return GEA(size=self.size, radius=0.01, local_rate=0.3, global_rate=0.2)

    def coupled(self, schedule: Schedule) -> Coupled:
        """The paper's stopping rule, which has no cap on its steps."""
        return Coupled(inner=self.gea(), replicas=self.replicas, schedule=schedule, max_steps=2**30)


class Figures(NamedTuple):
    """The mean coalescence time, and the share of runs that coalesced at optima."""

    time: float  # T
    success: float  # p


PAPER_RUNS = 1000
PAPER = {
    Row(1, 10, 8): Figures(394.642, 1.0),
    Row(1, 20, 8): Figures(438.192, 1.0),
    Row(1, 30, 8): Figures(435.296, 1.0),
    Row(1, 10, 16): Figures(726.912, 1.0),
    Row(1, 20, 16): Figures(771.512, 1.0),
    Row(1, 30, 16): Figures(772.864, 1.0),
    Row(1, 10, 32): Figures(1460.352, 1.0),
    Row(1, 20, 32): Figures(1424.192, 1.0),
    Row(1, 30, 32): Figures(1427.2, 1.0),
    Row(2, 10, 8): Figures(1402.236, 1.0),
    Row(2, 20, 8): Figures(1507.032, 1.0),
    Row(2, 30, 8): Figures(1518.504, 1.0),
    Row(2, 10, 16): Figures(3069.714, 1.0),
    Row(2, 20, 16): Figures(3108.096, 1.0),
    Row(2, 30, 16): Figures(3099.648, 1.0),
    Row(2, 10, 32): Figures(6524.672, 1.0),
    Row(2, 20, 32): Figures(6470.528, 1.0),
    Row(2, 30, 32): Figures(6808.128, 1.0),
    Row(3, 10, 8): Figures(1945.036, 0.771),
    Row(3, 20, 8): Figures(2491.91, 0.891),
    Row(3, 30, 8): Figures(2924.982, 0.933),
    Row(3, 10, 16): Figures(2372.318, 0.851),
    Row(3, 20, 16): Figures(2811.68, 0.934),
    Row(3, 30, 16): Figures(2915.412, 0.963),
    Row(3, 40, 16): Figures(2938.97, 0.973),
    Row(3, 50, 16): Figures(2972.856, 0.984),
    Row(3, 10, 32): Figures(2521.528, 0.923),
    Row(3, 20, 32): Figures(2813.184, 0.966),
    Row(4, 20, 10): Figures(8069.12, 0.594),
    Row(4, 30, 10): Figures(12688.96, 0.716),
    Row(4, 40, 10): Figures(14806.08, 0.771),
    Row(4, 50, 10): Figures(13250.6, 0.817),
    Row(4, 20, 20): Figures(10835.56, 0.722),
    Row(4, 30, 20): Figures(13816.32, 0.857),
    Row(4, 40, 20): Figures(13667.2, 0.884),
    Row(4, 50, 20): Figures(15772.16, 0.942),
    Row(4, 50, 30): Figures(14831.36, 0.970),
}
FIGURE_3 = Row(1, 30, 32)

SCHEDULES: tuple[Schedule, ...] = ("paper", "backward", "forward")
REFERENCE_RUNS = {1: 500, 2: 500, 3: 500, 4: 200}
REFERENCE = {
    Row(1, 10, 8): (Figures(103, 0.994), Figures(105, 0.988), Figures(71, 0.990)),
    Row(1, 10, 32): (Figures(65, 1.0), Figures(67, 1.0), Figures(45, 1.0)),
    Row(2, 10, 8): (Figures(726, 1.0), Figures(738, 1.0), Figures(488, 1.0)),
    Row(2, 10, 32): (Figures(2745, 1.0), Figures(3095, 1.0), Figures(2171, 1.0)),
    Row(3, 10, 8): (Figures(941, 0.938), Figures(815, 0.848), Figures(647, 0.904)),
    Row(3, 20, 32): (Figures(992, 0.996), Figures(920, 0.994), Figures(718, 0.996)),
    Row(4, 20, 10): (Figures(15487, 0.80), Figures(11172, 0.64), Figures(9186, 0.74)),
    Row(4, 20, 20): (Figures(14483, 0.91), Figures(16031, 0.77), Figures(9764, 0.87)),
}
"""A simulation of the same rules that shares no code with evotell, for each of the schedules."""
