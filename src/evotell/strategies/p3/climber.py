"""One solution's way up the pyramid: a hill climb, and then mixing with each level."""

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.ordering import FAILED, Score
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.strategies.p3.linkage import Linkage
from evotell.strategies.p3.pyramid import Level

_SWAPS = 2  # for each variable


@state
class Sweep:
    """Tries each other value of each variable, in a random order."""

    changes: list[tuple[int, int]]
    """Variables and values, the last one first."""
    refused: set[tuple[int, int]]
    """The changes that are known not to improve the solution as it stands."""

    @staticmethod
    def of(genes: Rows, symbols: Ints, refused: set[tuple[int, int]], stream: Stream) -> Sweep:
        """A sweep around a solution whose variables each have so many values."""
        values = np.arange(symbols.max())
        changes = np.argwhere((values < symbols[:, None]) & (values != genes[:, None]))
        variables, chosen = changes[stream.uniform(len(changes)).argsort()].T.tolist()
        return Sweep(list(zip(variables, chosen, strict=True)), refused)

    def vary(self, genes: Rows) -> Rows | None:
        """The next neighbour, unless none is left."""
        while self.changes:
            variable, value = change = self.changes.pop()
            if change not in self.refused and genes.item(variable) != value:
                self.refused.add(change)
                varied = genes.copy()
                varied[variable] = value
                return varied
        return None

    def moved(self, before: Rows, after: Rows) -> None:
        """After an improvement, only the step back is known to be no good."""
        changed = (before != after).nonzero()[0].tolist()
        self.refused = {(changed[0], before.item(changed[0]))} if len(changed) == 1 else set()


@state
class Swapping:
    """Exchanges the values of two variables, where a constraint forbids changing one alone."""

    symbols: Ints
    uniforms: Floats
    done: int = 0

    @staticmethod
    def of(symbols: Ints, stream: Stream) -> Swapping:
        """A pass of random swaps."""
        return Swapping(symbols, stream.uniform((_SWAPS * len(symbols), 2)))

    def vary(self, genes: Rows) -> Rows | None:
        """The solution with the next swap, unless none is left."""
        while self.done < len(self.uniforms):
            first, second = self.uniforms[self.done].tolist()
            self.done += 1
            one = int(first * len(genes))
            fits = (genes < self.symbols[one]) & (genes[one] < self.symbols)
            [others] = (fits & (genes != genes[one])).nonzero()
            if len(others):
                other, varied = others.item(int(second * len(others))), genes.copy()
                varied[one], varied[other] = genes[other], genes[one]
                return varied
        return None


@state
class Mixing:
    """Copies each cluster of a level, from the smallest up, from a member that differs there."""

    level: Level
    linkage: Linkage
    uniforms: Floats
    done: int = 0

    @staticmethod
    def of(level: Level, stream: Stream) -> Mixing:
        """A pass over a level's clusters."""
        linkage = level.linkage(stream)
        return Mixing(level, linkage, stream.uniform((len(linkage), 2)))

    def vary(self, genes: Rows) -> Rows | None:
        """The solution with the next donation, unless none is left."""
        donors = self.level.genes
        while self.done < len(self.uniforms):
            cluster = self.linkage.cluster(self.done)
            first, second = self.uniforms[self.done].tolist()
            self.done += 1
            own, gift = genes.take(cluster), donors[int(first * len(donors))].take(cluster)
            if gift.tobytes() == own.tobytes():  # only then is it worth looking at every member
                gifts = donors.take(cluster, axis=1)
                [differing] = (gifts != own).any(axis=1).nonzero()
                if not len(differing):
                    continue
                gift = gifts[differing.item(int(second * len(differing)))]
            varied = genes.copy()
            varied[cluster] = gift
            return varied
        return None


type Stage = Sweep | Swapping | Mixing


@state
class Climber:
    """A solution, and how far it has come. Its genes are replaced, and never written to.

    It can have many trials out at once. Those that prove good, but whose parent has been replaced
    meanwhile, are tried again together on the new solution.
    """

    number: int
    genes: Rows
    score: Score | None
    stage: Stage | None = None
    height: int = 0
    """The level that it mixes with next."""
    improved: bool = False
    """Whether it has in this stage."""
    blocked: bool = False
    """Whether a trial has broken a constraint."""
    out: int = 0
    late: list[tuple[Ints, Rows]] = attrs.field(factory=list[tuple[Ints, Rows]])

    def vary(self) -> Rows | None:
        """The next trial of this stage, if there is one."""
        if self.late:
            varied = self.genes.copy()
            for variables, values in self.late:
                varied[variables] = values
            self.late.clear()
            return varied
        return self.stage.vary(self.genes) if self.stage else None

    def judge(self, trial: Trial, score: Score) -> None:
        """Keep a trial that is better or, in mixing, as good."""
        self.blocked = self.blocked or 0 < score.violation < FAILED.violation
        if trial.parent_score is None or self.score is None:
            self.score = score
        elif trial.parent is not self.genes:
            if score < trial.parent_score:
                [changed] = (trial.genes != trial.parent).nonzero()
                self.late.append((changed, trial.genes[changed]))
        elif score < self.score:
            if isinstance(self.stage, Sweep):
                self.stage.moved(trial.parent, trial.genes)
            self.genes, self.score, self.improved = trial.genes, score, True
        elif score == self.score and isinstance(self.stage, Mixing):
            self.genes = trial.genes


@state
class Trial:
    """A variation of a climber's solution, as that was when the trial was made."""

    climber: Climber
    genes: Rows
    parent: Rows
    parent_score: Score | None
