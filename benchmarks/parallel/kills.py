"""SIGKILL a run at random moments, resume it each time, and audit what it recorded.

    python -m benchmarks.parallel.kills [--kills 50] [MODE ...]

The function logs each call, and returns a value that no other call does. After every kill:

- what the checkpoint held before is still there, unchanged and in the same order;
- each result in it is that of one logged call, at that very point, and none is there twice;
- no candidate that it held has been evaluated again;
- the calls that it lacks are at most one for each worker: those that the kill interrupted.

At the end the budget is exact, and a serial or reproducible run has asked for the same points as
one that was never killed.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

import evotell as et
from evotell.driver.loop import store

PAUSE = 0.002
BOX = et.Box(low=-5, high=5, dim=4)


class Damped(BaseModel):
    damping: Annotated[float, Field(ge=0, le=1), et.Log(smallest=1e-3)]


class Shaped(BaseModel):
    part: Damped | None
    offset: Annotated[float, et.Around(3.0, scale=1.0)]
    order: Annotated[tuple[int, ...], et.Permutations(4)]
    mix: Annotated[tuple[float, ...], et.Shares(3)]


@dataclass(frozen=True)
class Mode:
    options: dict = field(default_factory=dict)
    strategy: et.Strategy = field(default_factory=lambda: et.IPOP(inner=et.CMAES()))
    space: et.Space = BOX
    solve: object = et.minimize
    answer: object = float
    """What the function returns for a value."""
    added: bool = False
    """Whether each call brings a new best result from elsewhere."""


ENDLESS = et.Auto(self_stop=False)
MODES = {
    "serial": Mode(),
    "workers": Mode({"workers": 3}),
    "reproducible": Mode({"workers": 3, "reproducible": True}),
    "ahead": Mode({"workers": 3, "reproducible": True, "ahead": 6}),
    "lanes": Mode({"workers": 3}, ENDLESS),
    "added": Mode(strategy=ENDLESS, added=True),
    "shaped": Mode({"workers": 3}, ENDLESS, et.Params(Shaped)),
    "fit": Mode({"workers": 3}, ENDLESS, solve=et.fit, answer=lambda v: [np.sqrt(v / 2)] * 2),
    "front": Mode(
        {"workers": 3},
        ENDLESS,
        solve=partial(et.pareto, objectives=2),
        answer=lambda v: (v, np.sin(v)),
    ),
}


def values_of(space, table, seeds):
    """Those of the points in a table."""
    columns = space.columns(space.domain.nobody().rows)
    numbers = [table[name] for name, c in columns.items() if isinstance(c, np.ndarray)]
    x = np.nan_to_num(np.column_stack(numbers).astype(float))
    return (x * x + 3 - 3 * np.cos(4 * x) + 1).sum(axis=1) + np.array(seeds) * 1e-13


def value_of(space, x, seed):
    return values_of(space, space.columns(space.encode(x)[None]), [seed]).item()


def run(folder, budget, mode):
    # The whole state is written far more often than usual, so that kills also land in there.
    store.INTERVAL, store.SHARE = 0.0, 1.0

    def f(x, seed):
        time.sleep(random.expovariate(1 / PAUSE))
        value = value_of(mode.space, x, seed)
        with (folder / "calls").open("a") as log:
            log.write(f"{seed}\n")
        return mode.answer(value)

    calls = (folder / "calls").stat().st_size
    known = [(np.random.default_rng(calls).uniform(-5, 5, 4), -calls)] * mode.added
    solve(f, mode, budget, checkpoint=folder / "run.ckpt", known=known)


def solve(f, mode, budget, **options):
    common = {"seed": 1, "budget": budget, "history": True, "progress": False, "seeded": True}
    return mode.solve(f, mode.space, mode.strategy, **common, **mode.options, **options)


def attempt(folder, budget, mode, kill_after):
    """Run in a new process, and kill that some seconds after its first call. Returns its status."""
    log = folder / "calls"
    before = log.stat().st_size
    command = [sys.executable, __file__, "--run", folder, str(budget), mode]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            while kill_after and process.poll() is None and log.stat().st_size == before:
                time.sleep(0.005)
            with suppress(subprocess.TimeoutExpired):
                process.wait(kill_after)
        finally:
            process.kill()
        process.communicate()  # the pipe closes once the workers have gone too
    return process.returncode


def recorded(folder, budget, mode):
    """The ids and values that have been told, and the values of all that the checkpoint holds."""
    several = getattr(mode.solve, "keywords", {})
    kind = et.ParetoOptimizer if several else et.Optimizer
    wanted = kind(mode.space, mode.strategy, seed=1, budget=budget, history=True, **several)
    if not (folder / "run.ckpt").exists():
        return [], {}
    results = store.read_store(folder / "run.ckpt", wanted)
    told, run = results.optimizer.evaluations, results.optimizer.pending().run
    results.tell_held()
    if not results.optimizer.evaluations:
        return [], {}
    table = results.optimizer.result().history
    values = table["f0" if several else "value"]
    rows = list(zip(table["id"].tolist(), values.tolist(), strict=True))
    by_seed = {et.Candidate(identity, None, run).seed: value for identity, value in rows}
    assert len(by_seed) == len(rows) == results.optimizer.evaluations, "counted twice"
    expected = values_of(mode.space, table, list(by_seed))
    assert np.allclose(values, expected, rtol=1e-12, atol=0), "at the wrong point"
    return rows[:told], by_seed


def audit(folder, name, kills, seed=0, longest=0.25):
    """Returns the budget, and how many evaluations the kills made it repeat."""
    mode, moments = MODES[name], random.Random(seed)
    workers = mode.options.get("workers", 1)
    (log := folder / "calls").touch()
    budget = 10**6
    told, held, logged = [], {}, 0
    for moment in [*(moments.uniform(1e-6, longest) for _ in range(kills)), None]:
        if moment is None:
            budget = len(held) + 50
        assert attempt(folder, budget, name, moment) == (-9 if moment else 0), "it did not resume"
        lines = log.read_text().splitlines()[logged:]
        calls = set(map(int, lines))
        logged += len(lines)
        now_told, now_held = recorded(folder, budget, mode)
        assert now_told[: len(told)] == told, "the order changed"
        assert now_held.items() >= held.items(), "a recorded result was lost"
        assert not calls & held.keys(), "a recorded result was evaluated again"
        assert now_held.keys() - held.keys() <= calls, "a result came from nowhere"
        assert len(calls - now_held.keys()) <= workers, "finished work was not recorded"
        told, held = now_told, now_held
    assert len(told) == len(held) == budget, "the budget is not exact"
    if not mode.added and (workers == 1 or mode.options.get("reproducible")):
        unbroken = solve(partial(value_of, mode.space), mode, budget)
        assert unbroken.history["value"].tolist() == [value for _, value in told], "another run"
    return budget, logged - budget


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modes", nargs="*", help=f"by default all of: {', '.join(MODES)}")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--run", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run:
        folder, budget, mode = options.run
        run(Path(folder), int(budget), MODES[mode])
        return
    print(
        "| Mode | Kills survived | Budget, met exactly | Evaluations repeated |\n|---|---|---|---|"
    )
    for mode in options.modes or MODES:
        with tempfile.TemporaryDirectory() as folder:
            budget, repeated = audit(Path(folder), mode, options.kills, options.seed)
        print(f"| {mode} | {options.kills} | {budget:,} | {repeated} |", flush=True)


if __name__ == "__main__":
    main()
