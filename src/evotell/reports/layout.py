"""Which sections a report has, and in what order."""

from collections.abc import Iterator

import attrs
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from evotell.driver.fits.result import Fit
from evotell.driver.fronts.front import Front
from evotell.driver.notebook import shown
from evotell.driver.records.record import Record
from evotell.driver.result import NoResult, Result
from evotell.reports import canvas
from evotell.reports.blocks import Blocks
from evotell.reports.evaluations import Evaluations
from evotell.reports.sections import answer, failures, fit, front, parameters, search
from evotell.reports.subject import Ending

_MOST_OBJECTIVES = 4
_TEMPLATES = Environment(
    loader=PackageLoader("evotell.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"shown": shown, "kind": lambda block: type(block).__name__}


def render(ending: Ending, record: Record, title: str) -> str:
    """The page's HTML."""
    seen = Evaluations.of(record)
    with canvas.styled():
        sections = [(name, list(blocks)) for name, blocks in _sections(ending, seen)]
    return _TEMPLATES.get_template("report.html").render(
        title=title,
        headline=answer.headline(ending, maximize=record.maximize),
        reason=ending.reason,
        meaning=answer.meaning(ending),
        counts=answer.counts(ending),
        sections=[(name, blocks) for name, blocks in sections if blocks],
        evaluations=ending.evaluations,
        recorded=record.sample.recorded,
        drawn=len(record.sample.table["evaluation"]),
    )


def _sections(ending: Ending, seen: Evaluations) -> Iterator[tuple[str, Blocks]]:
    if isinstance(ending, NoResult):
        yield "Failures", failures.failures(ending, seen)
    elif isinstance(ending, Front):
        yield from _of_front(ending, seen)
    else:
        yield from _of_result(ending, seen)


def _of_front(ending: Front[object], seen: Evaluations) -> Iterator[tuple[str, Blocks]]:
    each = [attrs.evolve(seen, name=name) for name in ending.objectives][:_MOST_OBJECTIVES]
    yield "Front", front.front(ending, seen)
    yield "Progress", front.progress(ending, each)
    yield "Parameters", parameters.against_value(each, ending.f)
    yield "Sensitivity", parameters.sensitivity(each)
    yield "Failures", failures.failures(ending, seen)
    yield "Constraints", front.constraints(ending)
    if len(ending) > 1:
        yield "Points", front.points(ending, seen)


def _of_result(ending: Result[object], seen: Evaluations) -> Iterator[tuple[str, Blocks]]:
    yield "Best point", answer.answer(ending, seen)
    yield "Progress", search.progress(ending, seen)
    yield "Runs", search.runs(ending, seen)
    yield "Optima", search.optima(ending, seen)
    yield "Parameters", parameters.against_value([seen], np.array([[ending.f]]))
    yield "Sensitivity", parameters.sensitivity([seen])
    yield "Failures", failures.failures(ending, seen)
    yield "Constraints", answer.constraints(ending, seen)
    if isinstance(ending, Fit):
        yield "Residuals", fit.residuals(ending)
        yield "Uncertainties", fit.uncertainties(ending, seen)
