"""The upgrades of the controllers' state."""

import math

from evotell.core.codec import Fields, Upgrade
from evotell.core.domain import Domain
from evotell.core.strategy import Strategy
lazy from evotell.controllers.hop import Camp, neighbours
lazy from evotell.controllers.race.basin import Basin
lazy from evotell.controllers.race.lanes import Lane, Role
lazy from evotell.controllers.race.vote import Vote


def _race(fields: Fields) -> None:
    """Its lanes were numbered: the main one, the challenger's even if empty, and the scouts'."""
    recipe, family = fields.pop("recipe"), fields["family"]
    ends, spent = fields.pop("ends"), fields.pop("spent")
    roles: list[tuple[Role, Strategy | None]] = [
        ("main", recipe.inner),
        ("challenger", recipe.challenger),
        *(("scout", scout) for scout in recipe.scouts),
    ]
    places, lanes = dict[int, int](), list[Lane[Domain]]()
    for number, (role, strategy) in enumerate(roles):
        if strategy:
            places[number], size = len(lanes), strategy.first_size(family.domain)
            lanes.append(Lane(strategy, role, size, ends=ends[number], spent=spent[number]))
    lanes[0].size = fields.pop("next_size")
    for run, descent in fields["descents"].items():
        descent.witness, descent.lane = descent.lane != 1, places[descent.lane]
        lane = lanes[descent.lane]
        lane.live, lane.spent = lane.live + 1, lane.spent + run.evaluations
        lane.ready.append(run)
    optima, best = fields.pop("optima"), fields.pop("best")
    for optimum in optima.found:
        optimum.lanes = [places[number] for number in optimum.lanes]
    queue = list(dict.fromkeys(descent.lane for descent in fields["descents"].values()))
    fields["vote"] = Vote(optima, recipe.runs, best, family.setup.noisy, places.get(1, 0))
    fields.update(lanes=lanes, first=None, follower=None, growth=recipe.growth, in_turn=True)
    fields.update(queue=queue, turn=2**62 if queue else 0)


def _optimum(fields: Fields) -> None:
    """It keeps its precision until another run ties with it, and then it is surveyed."""
    fields.update(ties=1, scattered=False, above=[], basin=Basin(math.inf))


def _hop(fields: Fields) -> None:
    """A run had no camp until it ended."""
    family, camps, arrivals = fields["family"], fields["camps"], fields.pop("arrivals")
    for run in family.live:
        row = run.best_row
        if row is None:  # its first result takes the place of this point
            row = family.domain.sample(1, family.stream)[0]
        moves = neighbours(family.domain, family.stream)
        camps.append(Camp(run.best, row, moves, run, family.shape, arrivals.get(run)))
        if run not in arrivals:
            fields["allowance"] = fields["recipe"].patience * len(moves)
    camps.sort(key=lambda camp: camp.score)


FROM_1: dict[str, Upgrade] = {
    "AgreementSearch": _race,
    "Camp": lambda fields: fields.update(run=None, shape=None, arrival=None),
    "Descent": lambda fields: fields.update(witness=True, local=False, marks=[]),
    "Family": lambda fields: fields.update(waiting=0, slopes=None),
    "HopSearch": _hop,
    "NoisySearch": lambda fields: fields.update(told=fields["asked"]),
    "Optimum": _optimum,
    "Repeated": lambda fields: fields.update(draws=None),
}
