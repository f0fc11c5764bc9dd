"""A fit's residuals, and how sure its parameters are."""

from collections.abc import Mapping

import numpy as np

from evotell.driver.fits.result import Fit
from evotell.driver.fits.uncertainty import Doubt
from evotell.driver.notebook import in_use
from evotell.reports import canvas
from evotell.reports.arrangements import folded
from evotell.reports.blocks import Blocks, Cell, Flag, Gallery, Table, counted
from evotell.reports.evaluations import Evaluations

_DOUBTS: Mapping[Doubt, Cell] = {
    "undetermined": Flag("the data do not determine it"),
    "at a bound": "held at its bound",
    "at a constraint": "held at a constraint",
    "not a real": "taken as fixed",
    "not measured": "no descent has ended here",
}
_STRONG = 0.9  # a correlation
_MOST_DRAWN = 20_000


def residuals(fit: Fit[object]) -> Blocks:
    """Their size, in their order and as a histogram."""
    values = fit.residuals
    if not len(values) or not canvas.drawable(values).all():
        return
    worst = int(abs(values).argmax())
    yield (
        f"The root mean square of the {counted(len(values), 'residual')} is "
        f"{np.sqrt(np.square(values).mean()):.3g}, and the largest is {values[worst]:.3g}, at "
        f"index {worst:,}. A pattern in them means that the model misses something in the data."
    )
    ordered, sizes = canvas.new_axes(), canvas.new_axes()
    drawn = np.append(np.arange(0, len(values), len(values) // _MOST_DRAWN + 1), worst)
    ordered.axhline(0, color=canvas.GREY, linewidth=1)
    canvas.dots(ordered, drawn.astype(np.float64), values[drawn], {canvas.BLUE: drawn >= 0})
    canvas.count_axis(ordered, "index")
    ordered.set_ylabel("residual")
    reach = abs(values[worst]) or 1
    sizes.hist(values, 21, range=(-reach, reach), color=canvas.BLUE, rwidth=0.9)
    sizes.locator_params(nbins=5)
    sizes.locator_params(axis="y", integer=True)
    sizes.set(xlabel="residual", ylabel="count")
    yield Gallery([canvas.picture(ordered, "In order"), canvas.picture(sizes, "By size")])


def uncertainties(fit: Fit[object], seen: Evaluations) -> Blocks:
    """Each standard error, or why there is none."""
    yield "The standard errors hold if the data's errors are independent and of one size."
    rows: list[list[Cell]] = []
    used, correlation = in_use(folded(seen.record.point, seen.arrangements)), fit.correlation
    for column, (name, error) in zip(seen.record.point, fit.uncertainty.items(), strict=True):
        if (value := used.get(column)) is None:
            continue
        if doubt := fit.doubts.get(name):
            rows.append([name, None, _DOUBTS[doubt]])
        else:
            size = abs(value) if isinstance(value, float) else 0
            relative = f" ({100 * error / size:.2g}%)" if error < size else ""
            rows.append([name, f"± {error:.2g}{relative}", _partner(name, correlation[name])])
    yield Table(["Parameter", "Standard error", "Note"], rows)


def _partner(name: str, correlations: Mapping[str, float]) -> str | None:
    strong = [(abs(r), other, r) for other, r in correlations.items() if other != name]
    if strong := [entry for entry in strong if entry[0] >= _STRONG]:
        _, other, correlation = max(strong)
        return f"trades off with {other} (correlation {correlation:.3f})"
    return None
