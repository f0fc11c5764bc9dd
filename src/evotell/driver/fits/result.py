"""The result of a least-squares fit."""

from collections.abc import Mapping
from typing import Generic, cast

import attrs
import numpy as np

from evotell.core.arrays import Matrix, Vector
from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.driver.batch import X_co
from evotell.driver.engine import Engine
from evotell.driver.fits.uncertainty import Doubt, spread_of
from evotell.driver.notebook import shown
from evotell.driver.result import NoResult, Result, result_of


@attrs.frozen(eq=False, repr=False)
class Fit(Result[X_co], Generic[X_co]):
    """A result whose `f` is the sum of the squared residuals, or of their robust losses."""

    residuals: Vector[np.float64] = attrs.field(repr=False)
    """At `x`, as they were told. There are none if `x` is a known point."""
    uncertainty: Mapping[str, float]
    """Each parameter's standard error, in its own units, for independent errors of one size.

    It is infinite if the data do not determine the parameter, and NaN under any other doubt.
    """
    doubts: Mapping[str, Doubt]
    """Why some parameters have no standard error. The others' take those as fixed."""
    covariance: Matrix[np.float64] = attrs.field(repr=False)
    """In the order of `uncertainty`."""

    @property
    def correlation(self) -> Mapping[str, Mapping[str, float]]:
        """That of each two parameters, by their names."""
        names, errors = list(self.uncertainty), list(self.uncertainty.values())
        with np.errstate(all="ignore"):
            rows = (self.covariance / np.outer(errors, errors)).clip(-1, 1).tolist()
        by_name = (dict(zip(names, row, strict=True)) for row in rows)
        return dict(zip(names, by_name, strict=True))

    def _remarked(self, name: str, value: object) -> str:
        if self.doubts.get(name) == "undetermined":
            return f"{shown(value)} (undetermined)"
        if name in self.uncertainty and name not in self.doubts:
            return f"{shown(value)} ± {self.uncertainty[name]:.2g}"
        return Result._remarked(self, name, value)


def fit_of[X](engine: Engine[Domain], space: Space[Domain, X]) -> Fit[X]:
    """Translate the state of an engine that was told residuals."""
    result, tally = result_of(engine, space, 1.0), engine.tally
    residuals = (tally.best_readings or {}).get("residuals")
    if tally.best_row is None or not (residuals or "residuals" in engine.layout.first):
        raise NoResult(
            f"there is no fit, since no point has residuals ({result.reason})", result.reason
        )
    values = residuals.values.copy() if residuals else np.empty(0)
    count = len((residuals or engine.layout.first["residuals"]).values)
    slopes = None if result.violation else engine.report().slopes
    spread = spread_of(space, tally.best_row, slopes, result.f, count)
    errors = np.sqrt(spread.covariance.diagonal()).tolist()
    return Fit(
        **{field.alias: getattr(result, field.name) for field in attrs.fields(Result)},
        residuals=cast("Vector[np.float64]", values),
        uncertainty=dict(zip(spread.names, errors, strict=True)),
        doubts=spread.doubts,
        covariance=cast("Matrix[np.float64]", spread.covariance),
    )
