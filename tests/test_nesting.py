"""Every two controllers, resumed in a new process. The strategies inside take turns."""

import json
import subprocess
import sys
from itertools import product

import pytest

import evotell as et
from tests.catalogue import COMPOUND, CONTROLLERS, SPACES, STRATEGIES, controllers_for, work
from tests.pages import ROOT

BUDGET = 70
BEFORE, AFTER = range(4), range(4, 4 + BUDGET)

RESUME = """
import json, pathlib, sys
import evotell as et
from tests.catalogue import SPACES, work
from tests.test_nesting import AFTER

space, paths = SPACES[sys.argv[1]], pathlib.Path(sys.argv[2]).iterdir()
print(json.dumps({path.name: work(et.Optimizer.load(path, space), space, AFTER) for path in paths}))
"""


@pytest.mark.parametrize(("strategy", "names"), STRATEGIES, ids=[str(s) for s, _ in STRATEGIES])
def test_it_keeps_the_budget_and_resumes_bit_for_bit(strategy, names, tmp_path):
    space, straight, open_candidates = SPACES[names[0]], {}, 0
    pairs = list(product(controllers_for(names[0]), repeat=2))
    stride = 24 if strategy.kind in ("Auto", "Bayes", "TrustRegion") else 7
    pairs = pairs[STRATEGIES.index((strategy, names)) % stride :: stride]
    for outer, inner in pairs:
        nested = CONTROLLERS[outer](CONTROLLERS[inner](strategy))
        opt = et.Optimizer(space, nested, seed=1, budget=BUDGET)
        asked = work(opt, space, BEFORE)
        open_candidates += len(opt.pending())
        opt.save(tmp_path / f"{outer}-{inner}")
        straight[f"{outer}-{inner}"] = later = work(opt, space, AFTER)
        assert opt.done, nested
        assert len(asked + later) == opt.evaluations <= BUDGET, nested
        assert opt.evaluations == BUDGET or opt.result().reason != "budget", nested
    assert open_candidates
    printed = subprocess.check_output([sys.executable, "-c", RESUME, names[0], tmp_path], cwd=ROOT)
    assert json.loads(printed) == json.loads(json.dumps(straight))


@pytest.mark.parametrize("name", COMPOUND)
def test_every_controller_resumes_on_a_compound_space(name, tmp_path):
    space, inners = SPACES[name], [et.GA(size=4), et.GEA(), et.SteadyStateDE(size=4)]
    for turn, controller in enumerate(CONTROLLERS.values(), COMPOUND.index(name)):
        opt = et.Optimizer(space, controller(inners[turn % 3]), seed=1, budget=30)
        work(opt, space, range(2))
        opt.save(tmp_path / "run")
        resumed = et.Optimizer.load(tmp_path / "run", space)
        assert work(opt, space, AFTER) == work(resumed, space, AFTER)
        assert opt.done
