"""The upgrades of the strategies' state."""

from evotell.core.codec import Fields, Upgrade
lazy from evotell.strategies.annealing.models import Adjacency
lazy from evotell.strategies.annealing.proposer import Proposer


def _source(fields: Fields) -> None:
    """Its model was its proposer's. One that has no proposer any more keeps this stand-in."""
    del fields["payoff"]
    fields.update(model=Adjacency.blank(1), tried=None, moves=None, results=0)
    fields.update(tries=0.0, paid=0.0, size=0.0)


def _proposer(fields: Fields) -> None:
    model, sources = fields.pop("model"), fields["sources"]
    for source in sources:
        source.model = model
    sources += Proposer.blank(model.items).sources[len(sources) :]
    del fields["uniforms"]
    fields.update(turns=[], clock=0)


def _settling(fields: Fields) -> None:
    del fields["spread"]


FROM_1: dict[str, Upgrade] = {
    "CMAESSearch": lambda fields: fields.update(extent=None),
    "ConstrainedSearch": lambda fields: fields.update(grain=0.0),
    "Cooling": lambda fields: fields.update(patience=0, improved_at=0),
    "Handover": lambda fields: fields.update(
        radius=0.1, hasty=False, columns=0, zeros=0, signed=False
    ),
    "Moves": lambda fields: fields.update(hops=None),  # its source draws new ones
    "Proposer": _proposer,
    "Settling": _settling,
    "Source": _source,
}
