"""Which parameters matter."""

import warnings
from collections.abc import Mapping

from evotell.driver.records.history import COUNTERS
from evotell.reports.arrangements import folded
from evotell.reports.subject import Subject, read
lazy from evotell.reports.evaluations import Evaluations


def sensitivity[X](run: Subject[X], /, of: str = "value") -> Mapping[str, float]:
    """Each parameter's share in the value's variation over the whole space, by name.

    The shares are total Sobol indices, scaled to a sum of 1, of a model that is fitted to the
    history. Nothing is evaluated. If the history is too thin to tell, a `RuntimeWarning` says why,
    and the shares are a guess, or NaN if there is nothing to go by. An order or a subset beside
    other parameters has one share, under its field's name.

    Args:
        run: A result, a front, or an optimizer.
        of: The history's column to explain: the value, another output, or one of a front's
            objectives.

    Raises:
        ValueError: If there is no such column, or the space is a lone order, subset or tree.
    """
    seen = Evaluations.of(read(run)[1], of)
    sample = seen.record.sample
    names = folded(sample.spread, seen.arrangements)
    if not names or len(names) == len(seen.arrangements) == 1:
        raise ValueError("sensitivity compares parameters: it is not for one order, subset or tree")
    results = [name for name in sample.table if name not in (*COUNTERS, *sample.spread)]
    if of not in results:
        raise ValueError(f"of must be one of {', '.join(results):.300}, got {of!r:.80}")
    shares, doubt = seen.shares
    if doubt:
        warnings.warn(f"the record is too thin to tell: {doubt}", RuntimeWarning, stacklevel=2)
    return {name: shares.get(name, 0.0) for name in names}
