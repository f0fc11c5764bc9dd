"""A record, as the sections of a report read it."""

from functools import cached_property

import numpy as np

from evotell.core.arrays import Floats, Mask
from evotell.driver.record import Record
from evotell.reports.shares import Shares, shares_of
from evotell.reports.variables import Variable, variables_of


class Evaluations:
    """The sample of a record, with one of its columns as the value."""

    def __init__(self, record: Record, name: str = "value") -> None:
        self.record: Record = record
        self.name: str = name
        self.maximize: bool = record.maximize
        self.values: Floats = np.asarray(record.sample.table[name], np.float64)
        self.violations: Floats = np.asarray(record.sample.table["violation"], np.float64)
        self.times: Floats = np.asarray(record.sample.table["evaluation"], np.float64)
        self.failed: Mask = np.isnan(self.violations)
        self.variables: list[Variable] = variables_of(record.sample)

    @cached_property
    def shares(self) -> Shares:
        """Each parameter's share in the value's variation."""
        return shares_of(self.variables, self.values)
