"""The upgrades of `Hop`'s state."""

from evotell.core.codec import Fields, Upgrade
lazy from evotell.controllers.hop import Camp, neighbours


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
    "Camp": lambda fields: fields.update(run=None, shape=None, arrival=None),
    "HopSearch": _hop,
}
