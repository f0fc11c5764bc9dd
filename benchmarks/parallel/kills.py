"""SIGKILL a run at random moments, resume it each time, and audit what it recorded.

    python -m benchmarks.parallel.kills [--kills 50]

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
from pathlib import Path

import numpy as np

import evotell as et
from evotell.driver.loop import store

SPACE = et.Box(low=-5, high=5, dim=4)
STRATEGY = et.IPOP(inner=et.CMAES())
MODES = {
    "serial": {},
    "workers": {"workers": 3},
    "reproducible": {"workers": 3, "reproducible": True},
    "ahead": {"workers": 3, "reproducible": True, "ahead": 6},
}
PAUSE = 0.002


def value_of(x, seed):
    return float(np.sum(x * x - 3 * np.cos(4 * x))) + seed * 1e-13


def run(folder, budget, mode):
    # The whole state is written far more often than usual, so that kills also land in there.
    store.INTERVAL, store.SHARE = 0.0, 1.0

    def f(x, seed):
        time.sleep(random.expovariate(1 / PAUSE))
        value = value_of(x, seed)
        with (folder / "calls").open("a") as log:
            log.write(f"{seed} {value!r}\n")
        return value

    common = {"seed": 1, "budget": budget, "history": True, "progress": False, "seeded": True}
    et.minimize(f, SPACE, STRATEGY, checkpoint=folder / "run.ckpt", **common, **MODES[mode])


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


def recorded(folder, budget):
    """The ids and values that have been told, and the values of all that the checkpoint holds."""
    wanted = et.Optimizer(SPACE, STRATEGY, seed=1, budget=budget, history=True)
    if not (folder / "run.ckpt").exists():
        return [], {}
    results = store.read_store(folder / "run.ckpt", wanted)
    told, run = results.optimizer.evaluations, results.optimizer.pending().run
    results.tell_held()
    if not results.optimizer.evaluations:
        return [], {}
    table = results.optimizer.result().history
    rows = list(zip(table["id"].tolist(), table["value"].tolist(), strict=True))
    points = np.column_stack([table[f"x{i}"] for i in range(SPACE.dim)])
    by_seed = {et.Candidate(identity, None, run).seed: value for identity, value in rows}
    assert len(by_seed) == len(rows) == results.optimizer.evaluations, "counted twice"
    assert list(map(value_of, points, by_seed, strict=False)) == list(by_seed.values()), (
        "at the wrong point"
    )
    return rows[:told], by_seed


def audit(folder, mode, kills, seed=0, longest=0.25):
    """Returns the budget, and how many evaluations the kills made it repeat."""
    options, moments = MODES[mode], random.Random(seed)
    workers = options.get("workers", 1)
    (log := folder / "calls").touch()
    budget = 10**6
    told, held, logged = [], {}, 0
    for moment in [*(moments.uniform(1e-6, longest) for _ in range(kills)), None]:
        if moment is None:
            budget = len(held) + 50
        assert attempt(folder, budget, mode, moment) == (-9 if moment else 0), "it did not resume"
        lines = log.read_text().splitlines()[logged:]
        calls = {int(seed): float(value) for seed, value in map(str.split, lines)}
        logged += len(lines)
        now_told, now_held = recorded(folder, budget)
        assert now_told[: len(told)] == told, "the order changed"
        assert now_held.items() >= held.items(), "a recorded result was lost"
        assert not calls.keys() & held.keys(), "a recorded result was evaluated again"
        assert now_held.items() - held.items() <= calls.items(), "a result came from nowhere"
        assert len(calls.keys() - now_held.keys()) <= workers, "finished work was not recorded"
        told, held = now_told, now_held
    assert len(told) == len(held) == budget, "the budget is not exact"
    if mode != "workers":
        unbroken = et.minimize(
            value_of, SPACE, STRATEGY, seed=1, budget=budget, history=True, seeded=True,
            progress=False, **options,
        )  # fmt: skip
        assert unbroken.history["value"].tolist() == [value for _, value in told], "another run"
    return budget, logged - budget


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--run", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run:
        folder, budget, mode = options.run
        run(Path(folder), int(budget), mode)
        return
    print(
        "| Mode | Kills survived | Budget, met exactly | Evaluations repeated |\n|---|---|---|---|"
    )
    for mode in MODES:
        with tempfile.TemporaryDirectory() as folder:
            budget, repeated = audit(Path(folder), mode, options.kills, options.seed)
        print(f"| {mode} | {options.kills} | {budget:,} | {repeated} |", flush=True)


if __name__ == "__main__":
    main()
