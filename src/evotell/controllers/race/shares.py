"""How a race shares out its evaluations."""

from collections import defaultdict
from operator import attrgetter

from evotell.controllers.race.lanes import Lane
from evotell.controllers.race.optima import Descent
from evotell.controllers.race.vote import Vote
from evotell.core.child import Child
from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Score

_CREDITED = 6  # results
_SCOUTS, _SCOUTING = 25, 150  # for each vote: runs, or else evaluations for each variable
_IDLE = 0.2  # a factor on the weight of a lane that cannot help to confirm the best


def weights[D: Domain](
    domain: D, lanes: list[Lane[D]], vote: Vote, live: dict[Child, Descent], budget: int | None
) -> dict[int, float]:
    """The share of each lane that may run, up to a factor.

    Holding the best result adds 1, the next a third, and so on. A live run that holds the best
    gets half of everything or more, unless it only crawls.
    """
    runs = sorted((run for run in live if run.best < FAILED), key=attrgetter("best"))[:_CREDITED]
    contenders = [(run.best, [live[run].lane]) for run in runs]
    ends = [(Score(0.0, found.value), found.lanes) for found in vote.optima.found[:_CREDITED]]
    credits = defaultdict[int, float](float)
    for rank, (_, holders) in enumerate(sorted(ends + contenders)[:_CREDITED]):
        for index in holders:
            credits[index] = max(credits[index], 3.0**-rank)
    shares = {
        index: lane.weight(domain, budget) + credits[index]
        for index, lane in enumerate(lanes)
        if lane.role != "challenger" or lane.live or vote.contested
    }
    if runs and runs[0].best <= vote.best:
        if len(runs) == 1 or not live[runs[0]].crawling(runs[1].best):
            shares[live[runs[0]].lane] += max(shares.values())
    elif vote.runs and (leader := vote.leader) and leader.ties > 1:
        for index in shares.keys() - {*leader.lanes, *lacking(lanes, vote)}:
            shares[index] *= _IDLE
    return shares


def lacking[D: Domain](lanes: list[Lane[D]], vote: Vote) -> list[int]:
    """The lanes whose runs could still overturn the best, since they have not had enough."""
    runs, width = vote.runs or 0, vote.optima.domain.width
    mains = sum(lane.ends for lane in lanes if lane.role == "main")
    wanted = [0] if mains + (not vote.contested) < runs else []
    # A narrow basin is found by many starts, not by a large population.
    for role, votes in (("challenger", vote.challenge()), ("scout", runs)):
        for index, lane in enumerate(lanes):
            if lane.role == role:
                if lane.ends < _SCOUTS * votes and lane.spent < _SCOUTING * votes * width:
                    wanted.append(index)
                break
    return wanted
