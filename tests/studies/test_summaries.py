import io
import math

import pandas as pd
import pytest
from scipy import stats

from evotell.studies import Trial, compare, curve, intervals, summarize
from evotell.studies.summaries import holm
from evotell.studies.tables import Table


def trial(*improvements, strategy="A", target=None, sign=1):
    steps = [(at, sign * value) for at, value in improvements]
    return Trial(
        problem="p",
        strategy=strategy,
        seed=0,
        f=steps[-1][1] if steps else None,
        evaluations=100,
        failures=0,
        reason="budget",
        maximize=sign < 0,
        target=None if target is None else sign * target,
        optimum=None,
        improvements=steps,
        settings={},
    )


def test_a_curve_averages_the_best_so_far():
    runs = [trial((1, 9), (10, 3)), trial((1, 6), (50, 0)), trial((5, 30))]
    found = curve(runs, [1, 9, 10, 100])
    assert found.mean.tolist() == pytest.approx([math.inf, 15, 13, 11])
    assert found.median.tolist() == [9, 9, 6, 3]
    assert curve(runs).evaluations[[0, -1]].tolist() == [1, 100]


def test_quartiles_are_runs_own_values():
    found = curve([trial((1, value)) for value in range(9)], [1])
    assert (*found.lower_quartile, *found.median, *found.upper_quartile) == (2, 4, 6)


def test_a_curve_refuses_to_average_different_strategies():
    with pytest.raises(ValueError, match="one strategy on one problem"):
        curve([trial((1, 1)), trial((1, 1), strategy="B")])


@pytest.mark.parametrize("sign", [1, -1])
def test_failed_runs_count_towards_the_expected_evaluations(sign):
    steps = [[(1, 5), (20, 1), (30, 0)], [(40, 1)], [(1, 2)], [(1, 3)]]
    runs = [trial(*each, target=1, sign=sign) for each in steps]
    [summary] = summarize(runs)
    assert (summary.best, summary.median, summary.worst) == (0, sign * 1.5, sign * 3)
    assert summary.success.estimate == 0.5
    assert summary.expected_evaluations == ((20 + 40 + 200) / 2, 30, math.inf)
    assert summarize(runs, target=sign * 2)[0].success.estimate == 0.75


def test_intervals_are_the_textbook_ones():
    # Newcombe, Statistics in Medicine 17 (1998), table II.
    assert intervals.proportion(81, 263)[1:] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    values = [3.0, 1.0, 4.0, 1.0, 5.0]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert intervals.mean(values) == pytest.approx((2.8, *expected))
    assert intervals.mean([3.0]) == (3, -math.inf, math.inf)


def test_holms_adjustment():
    assert holm([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.09, 0.09, 0.5])


@pytest.mark.parametrize("sign", [1, -1])
def test_the_rank_test_finds_the_better_strategy(sign):
    runs = [trial((1, v), strategy="B" if v < 5 else "A", sign=sign) for v in range(9, -1, -1)]
    [test] = compare(runs)
    assert (test.first, test.superiority, test.winner) == ("A", 0, "B")
    assert test.p == pytest.approx(2 / math.comb(10, 5))


def test_runs_that_reach_the_target_rank_by_how_soon():
    quick = [trial((at, 0.9), strategy="quick", target=1) for at in range(1, 6)]
    slow = [trial((at, 0.1), strategy="slow", target=1) for at in range(11, 15)]
    assert compare([*quick, *slow, trial(strategy="slow", target=1)])[0].winner == "quick"


def test_equal_strategies_have_no_winner():
    [test] = compare([trial((1, 0), strategy=name) for name in "AB" * 5])
    assert (test.superiority, test.p, test.winner) == (0.5, 1, None)


def test_text_stays_text_in_a_spreadsheet():
    table = Table(["=name", "value"], [["=1+1", -0.1], ["a,\rb", None]])
    frame = pd.read_csv(io.StringIO(table.csv()))
    assert frame["'=name"].tolist() == ["'=1+1", "a,\rb"]
    assert frame.value[0] == -0.1
