"""A record, as `sensitivity` and the sections of a report read it."""

from functools import cached_property

import attrs
import numpy as np

from evotell.core.arrays import Floats, Mask
from evotell.driver.records.record import Record
from evotell.reports.arrangements import Arrangement, arrangements_of
from evotell.reports.shares import Shares, shares_of
from evotell.reports.variables import Variable, variables_of


@attrs.frozen(eq=False)
class Evaluations:
    """The sample of a record, with one of its columns as the value."""

    record: Record
    variables: list[Variable]
    arrangements: list[Arrangement]
    name: str = "value"

    @staticmethod
    def of(record: Record, name: str = "value") -> Evaluations:
        """A record, with its parameters read."""
        arrangements = list(arrangements_of(record.sample))
        taken = {column for arrangement in arrangements for column in arrangement.columns}
        return Evaluations(record, variables_of(record.sample, taken), arrangements, name)

    def column(self, name: str) -> Floats:
        """One that holds numbers."""
        return np.asarray(self.record.sample.table[name], np.float64)

    @property
    def values(self) -> Floats:
        """They are NaN for failures."""
        return self.column(self.name)

    @property
    def violations(self) -> Floats:
        """They are NaN for failures."""
        return self.column("violation")

    @property
    def failed(self) -> Mask:
        """Which evaluations failed."""
        return np.isnan(self.violations)

    @cached_property
    def shares(self) -> Shares:
        """Each parameter's share in the value's variation."""
        return shares_of([*self.variables, *self.arrangements], self.values)
