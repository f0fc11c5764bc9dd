"""The upgrades of the searches on bits and orders."""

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


FROM_1: dict[str, Upgrade] = {
    "Cooling": lambda fields: fields.update(patience=0, improved_at=0),
    "Moves": lambda fields: fields.update(hops=None),  # its source draws new ones
    "Proposer": _proposer,
    "Source": _source,
}
