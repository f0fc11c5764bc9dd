"""The upgrades of the driver's own state, and of what passes between it and the searches."""

from evotell.core.codec import Fields, Upgrade
from evotell.core.ordering import FAILED
from evotell.core.report import Report
from evotell.driver.inputs.readings import Layout
from evotell.driver.records.history import Block, History


def _engine(fields: Fields) -> None:
    tally, old = fields["tally"], fields["history"]
    history = History(fields["domain"], False, tally.best, tally.evaluations)
    if old:
        blocks = [Block.of(*piece) for piece in old["pieces"]]
        if old["improvements_only"]:
            history.keep, history.older = "improvements", blocks
        else:
            history.keep, history.best = True, FAILED
            history.latest.extend(blocks)
    fields.update(history=history, past=Report(), layout=Layout(), horizon=None)


FROM_1: dict[str, Upgrade] = {
    "Engine": _engine,
    "History": dict,  # the engine makes today's from it
    "Report": lambda fields: fields.update(slopes=None),
    "Round": lambda fields: fields.update(readings=None),
    "Saved": lambda fields: fields.update(
        begun_in=1, probes=None, command=None, lent={}, misfit=None
    ),
    "Scored": lambda fields: fields.update(details=None),
    "Tally": lambda fields: fields.update(best_readings=None),
}
