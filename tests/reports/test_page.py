import math
import pickle
import re
import subprocess
import sys
from typing import Annotated

import matplotlib as mpl
import numpy as np
import pytest
from pydantic import BaseModel, Field

import evotell as et
from evotell.reports.sections.answer import MEANINGS
from tests.reports import runs

SQUARE = et.Box(low=-1, high=2, dim=2)


@pytest.fixture
def page(tmp_path):
    def write(run):
        et.report(run, tmp_path / "run.html")
        return (tmp_path / "run.html").read_text("utf-8")

    return write


def test_every_reason_has_its_sentence():
    assert MEANINGS.keys() == set(et.Reason)


def test_it_lists_the_other_optima_and_says_where_the_failures_lie(page):
    def wells(x):
        return math.nan if x[1] > 1.5 else min(np.square(x - [1.5, 1]).sum() + 1, x @ x)

    text = page(et.minimize(wells, SQUARE, seed=1))
    assert "x0=1.5, x1=1<" in text
    assert "100% have x1 &gt; 1.5, against 0% of" in text
    assert "<h2>Runs</h2>" in text


def test_failures_at_random_are_laid_on_no_parameter(page):
    luck = np.random.default_rng(1)
    result = et.minimize(lambda x: luck.choice([x[0], math.nan]), SQUARE, seed=1, budget=100)
    assert "No single parameter clearly sets the failures apart" in page(result)


class Clipped(BaseModel):
    clip: Annotated[float, Field(ge=0, le=2)] | None


@pytest.mark.parametrize(
    ("fails", "rule"),
    [
        (lambda clip: clip is None, "no value for clip"),
        (lambda clip: clip and clip > 1, "clip &gt; 1"),
    ],
)
def test_failures_are_laid_on_an_optional_number(page, fails, rule):
    def f(p):
        return math.nan if fails(p.clip) else 1.0

    result = et.minimize(f, et.Params(Clipped), et.DE(size=60), seed=1, budget=60)
    assert f"100% have {rule}, against 0%" in page(result)


def test_the_error_of_a_run_in_which_all_failed_can_be_reported(page):
    with pytest.raises(et.NoResult) as raised:
        et.minimize(lambda x: math.nan, SQUARE, seed=1, budget=5)
    assert "5 evaluations, of which 5 failed" in page(pickle.loads(pickle.dumps(raised.value)))


def test_a_front_of_none_or_one_point_is_reported(page):
    optimizer = et.ParetoOptimizer(SQUARE, objectives=3, seed=1)
    first, second = optimizer.ask(2)
    optimizer.fail(first)
    assert "No evaluation succeeded" in page(optimizer)
    optimizer.tell(second, [1, 2, 3])
    assert "A front of 1 point<" in page(optimizer)


@pytest.mark.parametrize(
    ("f", "options", "said"),
    [
        (lambda x: 1e308 * np.sign(x[0]), {}, "<span>-1e+308"),
        (lambda x: math.inf, {}, "<span>inf"),
        (lambda x: 0.0, {}, "Check that the parameters reach the function"),
        (np.sum, {"constraints": [lambda x: x @ x + 1]}, "The least violation came at"),
        (np.sum, {"known": [([0, 0], -9.0)]}, "No evaluation beat the known point"),
    ],
)
def test_odd_runs_are_told_as_they_are(page, f, options, said):
    assert said in page(et.minimize(f, SQUARE, et.DE(), seed=1, budget=20, **options))


def test_a_long_run_is_sampled_with_its_best_and_its_rare_failures(page):
    optimizer = et.Optimizer(SQUARE, et.DE(size=5000), seed=1, budget=50_000, history=True)
    while not optimizer.done:
        batch = optimizer.ask()
        values = np.square(batch.rows - 0.4).sum(axis=1)
        optimizer.tell(batch, np.where(np.array(batch.ids) % 9973 == 7, np.nan, values))
    result = optimizer.result()
    values = result._record.sample.table["value"]
    assert (np.nanmin(values), np.isnan(values).sum()) == (result.f, result.failures)
    assert f"The plots show a sample of {len(values):,}." in (text := page(result))
    assert len(values) < 4000
    assert len(text) < 500_000


def test_the_user_s_settings_of_matplotlib_neither_count_nor_change(page):
    plain = page(runs.order())
    with mpl.rc_context({"text.usetex": True, "figure.facecolor": "black"}):
        assert page(runs.order()) == plain
        assert mpl.rcParams["text.usetex"]


def test_it_never_replaces_a_checkpoint(tmp_path):
    for name, write, cause in [
        ("run.ckpt", et.report, "must end in .html"),
        ("run.html", et.report, "holds a checkpoint"),
        ("run.csv", et.write_history, "holds a checkpoint"),
    ]:
        runs.failed().save(tmp_path / name)
        with pytest.raises(ValueError, match=cause):
            write(runs.single(), tmp_path / name)
        assert et.Optimizer.load(tmp_path / name, et.Params(runs.Beam)).failures == 30


def test_mistakes_are_named_and_leave_no_file(tmp_path):
    with pytest.raises(TypeError, match=r"Optimizer\.load"):
        et.report("run.ckpt", tmp_path / "run.html")
    (tmp_path / "taken.html").mkdir()
    with pytest.raises(OSError, match=r"taken\.html'$"):
        et.report(runs.single(), tmp_path / "taken.html")
    assert [path.name for path in tmp_path.iterdir()] == ["taken.html"]


def test_a_missing_extra_gives_its_install_command(tmp_path):
    script = """
import sys
sys.modules["jinja2"] = None
import evotell as et
et.report(et.Optimizer(et.Bits(2), et.GA(), seed=1), "run.html")
"""
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert re.search(r'jinja2.*pip install "\.\[plot\]"', run.stderr)


def test_the_best_point_has_true_ranges_and_whole_orders(page):
    result = runs.compound()
    best = page(result).partition("<h2>Progress")[0]
    rows = dict(re.findall(r'<tr><td class="str">(.*?)</td>(.*?)</tr>', best, re.DOTALL))
    ends = {name: re.findall("<small>(.*?)</small>", row) for name, row in rows.items()}
    assert str(list(result.x.order)) in rows["order"]
    assert [ends[name] for name in ("offset", "decay", "mix.0")] == [[], ["0", "1"], ["0", "1"]]
    assert ends.get("solver.Adam.rate", ends.get("solver.SGD.momentum")) in (
        ["1e-05", "1"],
        ["0", "1"],
    )
    assert "Not in use, or None: solver." in best


def test_a_fit_lists_no_uncertainty_for_what_is_not_in_use(page):
    fit = et.fit(lambda p: [runs.loss(p), p.offset], et.Params(runs.Plan), seed=1, budget=1)
    listed = page(fit).partition("<h2>Uncertainties")[2]
    assert (">offset<" in listed, "order.0" in listed) == (True, False)
    assert ("Adam.rate" in listed) == isinstance(fit.x.solver, runs.Adam) != ("SGD." in listed)
