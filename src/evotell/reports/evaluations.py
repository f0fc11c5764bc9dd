"""A record, as the sections of a report read it."""

from functools import cached_property

import attrs
import numpy as np

from evotell.core.arrays import Floats, Mask
from evotell.driver.record import Record
from evotell.reports.shares import Shares, shares_of
from evotell.reports.variables import Variable


@attrs.frozen(eq=False)
class Evaluations:
    """The sample of a record, with one of its columns as the value."""

    record: Record
    variables: list[Variable]
    name: str = "value"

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
        return shares_of(self.variables, self.values)
