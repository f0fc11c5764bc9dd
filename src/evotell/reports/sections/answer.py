"""What the run found, and why it ended."""

from textwrap import shorten

import numpy as np

from evotell.driver.fits.result import Fit
from evotell.driver.fronts.front import Front
from evotell.driver.notebook import in_use, shown
from evotell.driver.result import NoResult, Result
from evotell.reports.arrangements import folded
from evotell.reports.blocks import Blocks, Cell, Code, Flag, Gauge, Table, counted, listed
from evotell.reports.evaluations import Evaluations
from evotell.reports.subject import Ending
from evotell.reports.variables import Variable

MEANINGS = {
    "agreed": "Independent runs ended at this same best point, so it is very likely the global "
    "optimum. That is evidence, and not proof.",
    "target": "The run reached the target that was set. Better points may exist.",
    "budget": "The run used its whole budget of evaluations. More of them might do better.",
    "time": "The run reached its time limit. More time might do better.",
    "stopped": "The callback or the function ended the run. Going on might do better.",
    "undecided": "The run ended without evidence that this is the global optimum.",
    "converged": "The search settled on this point. A better one may lie elsewhere.",
    "stagnated": "The search went on for long without getting better. A better point may lie "
    "elsewhere.",
    "coalesced": "Searches from independent starts became one. That does not prove that this is "
    "the global optimum.",
    "flat": "Every evaluation gave the same value. Check that the parameters reach the function.",
    "all_failed": "Every evaluation failed, so there is no best point.",
    "infeasible": "No point met the constraints. The one shown broke them least.",
    "unfinished": "The run has not ended, so this is only how it stands now.",
}
_OF_A_FRONT = {
    "converged": "The search settled on this front. A better one may lie elsewhere.",
    "stagnated": "The front stopped growing. A better one may lie elsewhere.",
    "infeasible": "No point met the constraints. Those shown broke them least.",
}
NO_MARGIN = 1e-6
_MOST_VALUES = 12


def headline(ending: Ending, *, maximize: bool) -> str:
    """The answer in a few words."""
    if isinstance(ending, NoResult):
        return "No evaluation succeeded" if ending.evaluations else "No evaluations yet"
    if ending.violation:
        return "No feasible point was found"
    if isinstance(ending, Front):
        return f"A front of {counted(len(ending), 'point')}"
    what = "sum of squares" if isinstance(ending, Fit) else "value"
    error = f" ± {ending.standard_error:.2g}" if ending.standard_error else ""
    return f"{'Highest' if maximize else 'Lowest'} {what}: {shown(ending.f)}{error}"


def meaning(ending: Ending) -> str:
    """What its reason means."""
    return (MEANINGS | (_OF_A_FRONT if isinstance(ending, Front) else {}))[ending.reason]


def answer(result: Result[object], seen: Evaluations) -> Blocks:
    """The best point, with each parameter's place in its range."""
    best, variables = seen.record.point, {variable.name: variable for variable in seen.variables}
    if isinstance(result.x, np.ndarray) and result.x.dtype.kind == "i":  # an order, or bits
        yield Code(" ".join(map(str, best.values())))
    else:
        if ends := [f"{name} ({side})" for name, side in result.at_bounds.items()]:
            yield Flag(f"At a bound: {listed(ends)}. A wider range might give a better value.")
        used = in_use(best := folded(best, seen.arrangements))
        errors = result.uncertainty if isinstance(result, Fit) else {}
        rows: list[list[Cell]] = [
            [
                name,
                _cell(value),
                f"± {errors[name]:.2g}" if np.isfinite(errors.get(name, np.nan)) else None,
                _gauge(variables.get(name), value, pressed=name in result.at_bounds),
            ]
            for name, value in used.items()
        ]
        yield Table(["Parameter", "Value", "Error", "Range"], rows)
        if empty := [name for name in best if name not in used]:
            yield f"Not in use, or None: {listed(empty)}."
    if result.outputs:
        yield Table(["Other output", "Value"], list(result.outputs.items()))


def constraints(result: Result[object], seen: Evaluations) -> Blocks:
    """How each constraint stands at the best point."""
    broke = seen.violations > 0
    if result.violation:
        yield Flag(f"The best point breaks the constraints by {shown(result.violation)} in all.")
    elif result.constraints or broke.any():
        yield "The best point meets every constraint."
    if result.constraints:
        rows = [[name, g, _state(name, g, result)] for name, g in result.constraints.items()]
        yield Table(["Constraint", "Value", "State"], rows)
        yield (
            "An inequality is met at 0 or below, and an equality within its tolerance of 0. "
            "Easing a constraint that has no margin may give a better value."
        )


def counts(ending: Ending) -> str:
    """How much was evaluated."""
    failed = f", of which {ending.failures:,} failed" * bool(ending.failures)
    return counted(ending.evaluations, "evaluation") + failed


def point(seen: Evaluations, place: int) -> Code:
    """One of the points that were found, in a line."""
    values = {name: column[place] for name, column in seen.record.found.items()}
    if not seen.record.sample.spread:  # an order, or a formula
        return Code(shorten(" ".join(map(str, values.values())), 300, placeholder=" …"))
    used = list(in_use(folded(values, seen.arrangements)).items())
    pairs = [f"{n}={v:.4g}" if isinstance(v, float) else f"{n}={v}" for n, v in used[:_MOST_VALUES]]
    return Code(", ".join(pairs) + ", …" * (len(used) > _MOST_VALUES))


def _cell(value: object) -> Cell:
    return value if isinstance(value, float | int) and not isinstance(value, bool) else str(value)


def _gauge(variable: Variable | None, value: object, *, pressed: bool) -> Gauge | None:
    if variable is None or variable.choices or not variable.bounded:
        return None
    low, high = variable.ends
    if not variable.smallest and abs(low) < 1e-9 * high:  # as at a bound that is left out
        low = 0
    place = variable.places(np.array([variable.number(value)])).clip(0, 1).item()
    return Gauge(place, f"{low:g}", f"{high:g}", pressed)


def _state(name: str, value: float, result: Result[object]) -> Cell:
    if name in result.broken:
        return Flag("broken")
    return "met, with no margin" if abs(value) <= NO_MARGIN else "met"
