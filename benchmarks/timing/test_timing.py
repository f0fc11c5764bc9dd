"""The same measurements under pytest-benchmark, for comparing two versions of the code.

pytest benchmarks/timing -k DE

Its times are of whole runs, set-up and objective included. `own_seconds` in the saved extra
information is the figure of the table.
"""

import pytest
from threadpoolctl import threadpool_limits

from benchmarks.timing.groups import GROUPS

pytestmark = pytest.mark.filterwarnings("ignore")  # the peers' warnings are not ours to fix

CASES = [
    pytest.param(f"{group}: {comparison.label}", measure, id=f"{comparison.label}: {name}")
    for group, comparisons in GROUPS.items()
    for comparison in comparisons()
    for name, measure in {"evotell": comparison.ours, **comparison.peers}.items()
]


@pytest.mark.parametrize(("group", "measure"), CASES)
def test_time(benchmark, group, measure):
    benchmark.group = group
    with threadpool_limits(1):
        benchmark.extra_info["own_seconds"] = seconds = benchmark.pedantic(measure, rounds=3)
    assert seconds > 0
