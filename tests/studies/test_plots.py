import io

import numpy as np
import pytest

import evotell as et
from evotell.problems import TSP, CFTPFunction, Rastrigin
from evotell.studies import Study, Task, curve, plots


@pytest.fixture
def ax():
    figure = plots.new_figure(3, 3)
    yield figure.add_subplot()
    figure.savefig(io.BytesIO(), format="raw", dpi=30)


def run(problem, strategy, **settings):
    optimizer = et.Optimizer(problem.space, strategy, seed=1, maximize=problem.maximize, **settings)
    while not optimizer.done:
        batch = optimizer.ask()
        optimizer.tell(batch, problem(batch.x))
    return optimizer.result()


def test_convergence_has_a_line_for_each_strategy_on_a_log_axis(ax):
    strategies = {"GA": et.GA(), "CMA": et.CMAES()}
    trials = Study([Task.of(Rastrigin(2), budget=100)], strategies, seeds=3).run()
    plots.convergence(trials, average="mean", ax=ax)
    assert [line.get_label() for line in ax.lines] == ["GA", "CMA"]
    assert ax.lines[1].get_ydata().tolist() == curve(trials.where(strategy="CMA")).mean.tolist()
    assert ax.get_yscale() == "log"


@pytest.mark.parametrize("history", [True, "improvements"])
def test_one_maximizing_run_is_drawn_down_to_an_exact_zero(ax, history):
    problem = CFTPFunction(1)
    result = run(problem, et.GA(size=30), budget=600, history=history)
    [line] = plots.convergence(result, optimum=problem.optimum, ax=ax).lines
    assert line.get_xydata()[-1].tolist() == [result.evaluations, 0]
    assert (np.diff(line.get_ydata()) <= 0).all()
    assert ax.get_yscale() == "symlog"


def test_a_races_populations_overlap_in_time(ax):
    result = run(Rastrigin(2), et.ParameterLess(inner=et.GA(size=4)), budget=500)
    plots.population_sizes(result, ax=ax)
    bars = sorted((a[1], a[0], b[0]) for c in ax.collections for a, b in c.get_segments())
    assert bars == [(run.size, run.started, run.ended) for run in result.runs]
    assert bars[1][1] < bars[0][2]


@pytest.fixture(scope="module")
def coupled():
    return run(CFTPFunction(1), et.Coupled(inner=et.GEA(size=8, radius=0.01), replicas=10))


def test_replicas_merge_into_one(ax, coupled):
    [line] = plots.coalescence(coupled, ax=ax).lines
    assert line.get_ydata()[0] == 10
    assert line.get_xydata()[-1].tolist() == [coupled.coalescence.time, 1]


def test_runs_that_never_coalesced_count_in_the_distribution(ax, coupled):
    cut = run(CFTPFunction(3), et.Coupled(inner=et.GEA(size=8), replicas=10), budget=20)
    plots.coalescence_times([coupled, coupled, coupled, cut], ax=ax)
    assert [bar.get_height() for bar in ax.patches] == [0.75, 0.25]


def test_a_tour_is_closed(ax):
    plots.tour(TSP([[0, 0], [3, 0], [3, 4]], name="$^$"), [2, 0, 1], ax=ax)
    assert ax.lines[0].get_xydata().tolist() == [[3, 4], [0, 0], [3, 0], [3, 4]]
    assert ax.get_title().endswith("length 12")


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        (plots.population_sizes, "takes a controller"),
        (plots.coalescence, "one of Coupled"),
    ],
)
def test_a_run_that_lacks_the_data_is_told_so(plot, message):
    with pytest.raises(ValueError, match=message):
        plot(run(Rastrigin(2), et.GA(), budget=20))
