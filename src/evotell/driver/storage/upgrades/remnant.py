"""What is left of a class that no longer exists."""

import attrs

from evotell.core.codec import Fields
from evotell.core.report import Report


@attrs.define(eq=False)
class Remnant:
    """Stands in for an object whose class is gone, until the search that it is in is dropped."""

    fields: Fields

    def report(self) -> Report:
        """What it had to say, if it was a search."""
        match self.fields:
            case {"family": runs}:
                report: Report = runs.report()
            case {"inner": run}:
                report = run.search.report()
            case _:
                report = Report()
        return report


def removed(fields: Fields) -> Remnant:
    """The upgrade of a class that is gone."""
    return Remnant(fields)
