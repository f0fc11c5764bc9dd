"""The tables by which the thesis's findings are judged. All values are distances from optima."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import kruskal, mannwhitneyu, rankdata

from evotell.studies import intervals
from evotell.studies.summaries import holm
from evotell.studies.tables import Table
from evotell.studies.thesis.grid import FIXED, Panel
from evotell.studies.trials import Trials

EARLY = 1000
"""The evaluations after which it is seen who improves first."""

_SMALL, *_BETWEEN, _LARGE = FIXED


class Outcome(NamedTuple):
    """A panel's runs under its labels, from the seeds that all of its settings have finished."""

    panel: Panel
    runs: dict[str, Trials]

    @staticmethod
    def of(panel: Panel, trials: Trials) -> Outcome:
        """The panel's part of the runs on its problem."""
        named = trials.by_strategy()
        cells = {label: named.get(s.name(panel.model), ()) for label, s in panel.settings.items()}
        seeds = set.intersection(*({trial.seed for trial in cell} for cell in cells.values()))
        return Outcome(
            panel, {k: Trials(t for t in cell if t.seed in seeds) for k, cell in cells.items()}
        )

    @property
    def repeats(self) -> int:
        """The runs of each setting."""
        return min(map(len, self.runs.values()))

    def gaps(self, label: str, within: int | None = None) -> list[float]:
        """Each run's distance from the optimum, at its end or after so many evaluations."""
        return [
            trial.best_after(np.array([within or trial.evaluations])).item() - (trial.optimum or 0)
            for trial in self.runs[label]
        ]

    def means(self, labels: Iterable[str] = ()) -> dict[str, float]:
        """The mean final distance of some settings, or of all."""
        return {label: fmean(self.gaps(label)) for label in labels or self.runs}

    def differ(self, labels: Iterable[str] = ()) -> float:
        """The p-value of Kruskal and Wallis's test that the settings all end alike."""
        samples = [self.gaps(label) for label in labels or self.runs]
        return float(kruskal(*samples).pvalue) if np.ptp(samples) else 1.0

    def duel(self, first: str, second: str, within: int | None = None) -> str:
        """The better of two settings by Mann and Whitney's test at 5%, or a dash."""
        test = mannwhitneyu(self.gaps(first, within), self.gaps(second, within))
        return (
            (first if test.statistic < self.repeats**2 / 2 else second)
            if test.pvalue < 0.05
            else "-"
        )


def figure_table(outcome: Outcome) -> Table:
    """How each setting of a figure ended, and whether the one with the best mean beat it."""
    means = outcome.means()
    best = min(means, key=means.__getitem__)
    others = [label for label in means if label != best]
    tests = [mannwhitneyu(outcome.gaps(best), outcome.gaps(label)) for label in others]
    p = dict(zip(others, holm([float(test.pvalue) for test in tests]), strict=True))
    rows = [(k, intervals.mean(outcome.gaps(k)), p.get(k, "best")) for k in means]
    return Table(("setting", "mean at the end", "p against the best"), rows)


def size_table(outcomes: Sequence[Outcome]) -> Table:
    """On each problem, what a model's fixed size does early and in the end."""
    rows = []
    for outcome in outcomes:
        means = outcome.means(FIXED)
        least, most = min(means.values()), max(means.values())
        rows.append(
            (
                outcome.panel.problem,
                outcome.repeats,
                outcome.duel(_SMALL, _LARGE, EARLY),
                outcome.duel(_SMALL, _LARGE),
                min(means, key=means.__getitem__),
                most / least if least > 0 else None,
                outcome.differ(FIXED),
            )
        )
    duels = (f"20 or 640: better {when}" for when in (f"after {EARLY:,}", "at the end"))
    return Table(("problem", "runs", *duels, "best mean", "worst / best", "p, all sizes"), rows)


def comparison_table(outcomes: Sequence[Outcome]) -> Table:
    """On each problem, the mean at the end under each fixed size, the race and IPOP."""
    means = [list(outcome.means().values()) for outcome in outcomes]
    rows: list[Sequence[object]] = [
        (outcome.panel.problem, *row, outcome.duel("race", "IPOP"))
        for outcome, row in zip(outcomes, means, strict=True)
    ]
    ranks, families = rankdata(means, axis=1), [outcome.panel.topic for outcome in outcomes]
    for family in dict.fromkeys(families):
        mean_ranks = ranks[np.equal(families, family)].mean(axis=0).round(1)
        rows.append((f"mean rank, {family}", *mean_ranks.tolist(), None))
    return Table(("problem", *outcomes[0].runs, "race or IPOP"), rows)
