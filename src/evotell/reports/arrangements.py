"""Orders and subsets, each of which is one parameter though it takes many columns."""

import math
from collections.abc import Iterator, Mapping, Sequence

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints
from evotell.core.space import Column
from evotell.driver.records.record import Sample
from evotell.reports.sheets import cells_of

_MOST_PAIRED = 40  # items of an order, beyond which its neighbours are too many to model


@attrs.frozen(eq=False)
class Arrangement:
    """An order or a subset in a record."""

    name: str
    columns: Sequence[str]
    items: Floats
    """In each row of the sample, or NaN where it is not in use."""
    count: int
    """How many items there are to choose from."""

    def features(self, rows: Ints) -> list[Floats]:
        """Whether a subset has each item, or an order's places and neighbours, all standardized."""
        used = ~np.isnan(self.items[rows, :1])
        items, count = np.nan_to_num(self.items[rows]).astype(np.int64), self.count
        if (size := len(self.columns)) < count:
            return [used * _marked(items, count, size / count)]
        places = (items.argsort(axis=1) - (count - 1) / 2) / np.arange(count).std()
        if not 2 < count <= _MOST_PAIRED:
            return [used * places]
        low, high = np.sort([items[:, 1:], items[:, :-1]], axis=0)
        pairs = _marked(high * (high - 1) // 2 + low, count * (count - 1) // 2, 2 / count)
        return [used * places, used * pairs]


def arrangements_of(sample: Sample) -> Iterator[Arrangement]:
    """Each one, with the columns that list its items."""
    names = list(sample.spread)
    for items in sample.arrangements:
        size = items.shape[1]
        start = int(np.argmax([_likeness(sample.spread[name], items[:, 0]) for name in names]))
        columns = names[start : start + size]
        seen = np.array([sample.table[name] for name in columns], np.float64).T
        count = int(np.nanmax(seen, initial=items.max())) + 1
        yield Arrangement(columns[0].removesuffix("0").removesuffix("."), columns, seen, count)


def folded(point: Mapping[str, object], arrangements: Sequence[Arrangement]) -> dict[str, object]:
    """A point with the items of each arrangement in a list, under one name."""
    owners = {column: each for each in arrangements for column in each.columns}
    whole: dict[str, object] = {}
    for name, value in point.items():
        if not (owner := owners.get(name)):
            whole[name] = value
        elif owner.name not in whole:
            whole[owner.name] = None if value is None else [point[c] for c in owner.columns]
    return whole


def _likeness(column: Column, items: Ints) -> int:
    """Validators may change some points, so the right column need not match in every row."""
    pairs = zip(cells_of(column), items.tolist(), strict=True)
    return sum(1 if cell == item else -1 for cell, item in pairs if cell is not None)


def _marked(indices: Ints, count: int, chance: float) -> Floats:
    deviation = math.sqrt(chance * (1 - chance))
    marks: Floats = np.full((len(indices), count), -chance / deviation)
    np.put_along_axis(marks, indices, (1 - chance) / deviation, axis=1)
    return marks
