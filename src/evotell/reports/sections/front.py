"""The front of a run with several objectives, and how it grew."""

from collections.abc import Sequence

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.dominance import Scale
from evotell.core.growth import CORNER, volume
from evotell.driver.fronts import choice
from evotell.driver.fronts.front import Front
from evotell.driver.fronts.plot import draw_front
from evotell.reports import canvas
from evotell.reports.blocks import Blocks, Cell, Flag, Gallery, Picture, Table, percent
from evotell.reports.evaluations import Evaluations
from evotell.reports.improvements import Steps
from evotell.reports.sections.answer import NO_MARGIN, point
from evotell.reports.sections.search import curve, every_evaluation

_MOST_LISTED = 200
_LOOKS = 40
_MOST_MEASURED = 4  # objectives, beyond which so many volumes would take too long


def front(found: Front[object], seen: Evaluations) -> Blocks:
    """Its picture, its knee and its ends."""
    lowered = _lowered(found, found.f)
    notable = {"knee": choice.knee(lowered)}
    if len(found) > 1:
        yield (
            "No evaluation beats any of these points in every objective. Beyond the knee, a gain "
            "in one objective costs most in the others."
        )
        yield Gallery([_picture(found, notable["knee"])])
        ends = zip(found.objectives, lowered.argmin(axis=0).tolist(), strict=True)
        notable |= {f"best {name}": place for name, place in ends}
        rows = [[name, *_row(found, seen, place)] for name, place in notable.items()]
        yield Table(["", *found.objectives, "Point"], rows)
    else:
        yield from points(found, seen)


def points(found: Front[object], seen: Evaluations) -> Blocks:
    """Its points, or as many of them as anyone would read."""
    every = -(-len(found) // _MOST_LISTED)
    if every > 1:
        yield f"One in {every} of its {len(found):,} points is listed."
    rows = [_row(found, seen, place) for place in range(0, len(found), every)]
    yield Table([*found.objectives, "Point"], rows)


def progress(found: Front[object], each: Sequence[Evaluations]) -> Blocks:
    """The hypervolume, and each objective, against evaluations."""
    if found.evaluations < 2:
        return
    pictures = [picture for seen in each for picture in every_evaluation(seen)]
    if steps := _growth(found, each[0]):
        if earlier := [share for time, share in steps if time <= found.evaluations / 2]:
            yield f"Halfway through, the front had {percent(earlier[-1])} of its last hypervolume."
        pictures.insert(0, curve(steps, found.evaluations, "share of the hypervolume"))
    if pictures:
        yield Gallery(pictures)


def constraints(found: Front[object]) -> Blocks:
    """At how many of its points each constraint has no margin."""
    if found.violation:
        yield Flag(f"These points break the constraints by {found.violation:.6g} in all.")
    elif found.constraints:
        yield "Every point meets every constraint. One with no margin may hold the front back."
    if found.constraints:
        rows: list[list[Cell]] = [
            [name, float(g.min()), float(g.max()), int((abs(g) <= NO_MARGIN).sum())]
            for name, g in found.constraints.items()
        ]
        yield Table(["Constraint", "Least", "Greatest", "Points with no margin"], rows)


def _lowered(found: Front[object], values: Floats) -> Floats:
    return np.where([way == "min" for way in found.objectives.values()], values, -values)


def _row(found: Front[object], seen: Evaluations, place: int) -> list[Cell]:
    return [*(float(f"{f:.4g}") for f in found.f[place]), point(seen, place)]


def _picture(found: Front[object], knee: int) -> Picture:
    ax, count = canvas.new_axes(), len(found.objectives)
    # The names must stay distinct, however they are shortened.
    names = [canvas.label(name, 24) + "\u200b" * at for at, name in enumerate(found.objectives)]
    directions = dict(zip(names, found.objectives.values(), strict=True))
    draw_front(ax, np.where(canvas.drawable(found.f), found.f, np.nan), directions, knee)
    if count > 2:
        ax.tick_params(axis="x", labelrotation=20 if count < 9 else 90)
    for lines in ax.collections:
        lines.set_rasterized(True)
    return canvas.picture(ax, "The front" if count == 2 else "A line for each point")


def _growth(found: Front[object], seen: Evaluations) -> Steps:
    """The share of the front's hypervolume that the sampled evaluations had reached by then."""
    if found.violation or len(found) < 2 or len(found.objectives) > _MOST_MEASURED:
        return ()
    scale = Scale.of(last := _lowered(found, found.f))
    corner = np.full(len(found.objectives), CORNER)
    values = _lowered(found, np.transpose([seen.column(name) for name in found.objectives]))
    usable = (seen.violations == 0) & np.isfinite(values).all(axis=1)
    times, places = seen.column("evaluation")[usable], scale(values[usable])
    if not len(times) or not (whole := volume(scale(last), corner)):
        return ()
    looks = np.unique(np.geomspace(times[0], times[-1], _LOOKS).round().astype(int)).tolist()
    return tuple((look, volume(places[times <= look], corner) / whole) for look in looks)
