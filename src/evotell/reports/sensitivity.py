"""Which parameters matter."""

import warnings
from collections.abc import Mapping

import numpy as np

from evotell.driver.history import COUNTERS
from evotell.reports.subject import Subject, read
from evotell.reports.variables import variables_of
lazy from evotell.reports.shares import shares_of


def sensitivity[X](run: Subject[X], /, of: str = "value") -> Mapping[str, float]:
    """Each parameter's share in the value's variation over the whole space, by name.

    The shares are total Sobol indices, scaled to a sum of 1, of a model that is fitted to the
    history. Nothing is evaluated. If the history is too thin to tell, a `RuntimeWarning` says why,
    and the shares are a guess, or NaN if there is nothing to go by.

    Args:
        run: A result, a front, or an optimizer.
        of: The history's column to explain: the value, another output, or one of a front's
            objectives.

    Raises:
        ValueError: If there is no such column, or the space is one of orders or of trees.
    """
    sample = read(run)[1].sample
    if not sample.spread:
        raise ValueError("sensitivity is for numbers, choices and bits, not for orders or trees")
    results = [name for name in sample.table if name not in (*COUNTERS, *sample.spread)]
    if of not in results:
        raise ValueError(f"of must be one of {', '.join(results):.300}, got {of!r:.80}")
    shares, doubt = shares_of(variables_of(sample), np.asarray(sample.table[of], np.float64))
    if doubt:
        warnings.warn(f"the record is too thin to tell: {doubt}", RuntimeWarning, stacklevel=2)
    return {name: shares.get(name, 0.0) for name in sample.spread}
