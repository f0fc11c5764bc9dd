"""Stores runs for every later release to open: `python -m tests.stored.write`.

Run it with a release, once. It adds what the folder of today's format lacks, and never writes a
run again. With the argument `classes` it only lists today's classes, as long as no release has
that format.
"""

import itertools
import json
import math
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import evotell as et
from evotell.core.codec import encode
from evotell.driver.loop import store
from evotell.driver.storage.checkpoint import FORMAT
from tests.catalogue import CONTROLLERS, STRATEGIES, bowl, work
from tests.stored.runs import CALL, KILLED, SPACES, classes, contents, rough, space_of

FOLDER = Path(__file__).with_name(f"format-{FORMAT}")


def smooth(f, x, candidate):
    return f(x), 0.0


def rippled(f, x, candidate):
    return f(x) + 0.05 * math.sin(60 * math.sqrt(f(x))) ** 2, 0.0


def noisy(f, x, candidate):
    return f(x) + np.random.default_rng(candidate.seed).normal(0, 0.1), 0.0


def constrained(f, x, candidate):
    return f(x), 2 - float(x[0])


def crashing(f, x, candidate):
    return (math.nan if candidate.id % 7 == 3 else f(x)), 0.0


def broken(f, x, candidate):
    return math.nan, 0.0


def knapsack(f, x, candidate):
    return f(x), x.sum() - 6.0


def trapped(f, x, candidate):
    ones = x.reshape(-1, 4).sum(axis=1)
    return float(np.where(ones == 4, 0, ones + 1).sum()), 0.0


def holds(name):
    return lambda opt: f'["state", "evotell", "{name}",' in json.dumps(encode(opt._engine)[0])


def after(count):
    return lambda opt: opt.evaluations >= count


def done(opt):
    return opt.done


MIDWAY = [
    *((strategy, spaces[0]) for strategy, spaces in STRATEGIES),
    *((et.Auto(), space) for space in ("lattice", "mixed", "bits", "tours", "trees")),
    *((around(et.CMAES()), "mixed") for around in CONTROLLERS.values()),
]
_COUPLED = et.Coupled(inner=et.GEA(), replicas=3)
_SCOUTED = et.Coupled(inner=et.GEA(), replicas=et.Guarantee(fraction=0.5, confidence=0.8))
CHECKPOINTS = {
    "agreed-cube": (et.Auto(), smooth, done, {"budget": None}),
    "agreeing-cube": (et.Auto(), rippled, holds("Optimum"), {}),
    "broken-cube": (et.Auto(), broken, after(30), {}),
    "camp-mixed": (et.Hop(inner=et.QuasiNewton()), smooth, holds("Camp"), {}),
    "choices-numeric": (et.Auto(), smooth, after(60), {"history": True}),
    "coalesced-lattice": (_COUPLED, smooth, done, {"budget": None}),
    "constrained-cube": (et.Auto(), constrained, holds("Bowl"), {}),
    "dataclass-nested": (et.Auto(), smooth, after(40), {"history": True}),
    "diagonal-cube": (et.CMAES(diagonal=True), smooth, after(40), {}),
    "effort-cube": (et.Noisy(inner=et.Auto()), noisy, holds("Effort"), {}),
    "estimate-cube": (et.Noisy(inner=et.CMAES()), noisy, done, {"budget": 600}),
    "founders-cube": (et.GA(), smooth, holds("Founders"), {}),
    "history-mixed": (et.Auto(), crashing, after(300), {"history": True, "maximize": True}),
    "improvements-cube": (et.DE(), rippled, after(200), {"history": "improvements"}),
    "line-cube": (et.QuasiNewton(), smooth, holds("LineSearch"), {}),
    "means-cube": (et.Noisy(inner=et.CMAES()), noisy, holds("Means"), {}),
    "mixing-bits": (et.P3(), trapped, holds("Mixing"), {}),
    "path-fixed": (et.Auto(), smooth, after(40), {"history": True}),
    "probes-cube": (et.QuasiNewton(), smooth, holds("Probes"), {}),
    "recheck-cube": (et.Auto(), smooth, holds("Recheck"), {"budget": None}),
    "scout-lattice": (_SCOUTED, smooth, holds("Scout"), {}),
    "swapping-bits": (et.P3(), knapsack, holds("Swapping"), {}),
    "target-cube": (et.Auto(), smooth, done, {"target": 1e-3}),
    "warm-cube": (et.Auto(), smooth, after(1), {"guess": [0, 0, 0], "known": [([1, 1, 1], 0.9)]}),
}
"""By name, which ends in that of the space: the strategy, the objective, when, and the settings."""

JOB = """\
command = ["python", "simulate.py"]
budget = 40
seed = 3
history = true

[parameters]
rate = { low = 0.001, high = 10, log = true }
layers = { low = 1, high = 6, integer = true }
solver = { choices = ["euler", "rk4"] }
"""
STUDY = """\
seeds = 4
budget = 200

[strategies]
default = { kind = "Auto" }
restarts = { kind = "IPOP", inner = { kind = "CMAES" } }
race = { kind = "ParameterLess", inner = { kind = "GA" } }

[problems.ripples]
kind = "Rastrigin"
dim = 2
"""


def write_checkpoint(path, strategy, objective, due, settings):
    space = space_of(path)
    opt, f = et.Optimizer(space, strategy, **{"seed": 1, "budget": 3000} | settings), bowl(space)
    while not due(opt):
        assert not opt.done, f"{path.name} never came to that state"
        opt.ask(3 - len(opt.pending()))
        candidate = opt.pending()[0]
        value, violation = objective(f, candidate.x, candidate)
        if math.isnan(value):
            opt.fail(candidate, f"diverged at step {candidate.id % 2}")
        else:
            opt.tell(candidate, value, violation=violation)
    opt.save(path)


def run_until_killed(name):
    """Kills its own process, with the later half of the results in the journal alone."""
    (options, calls), turns = KILLED[name], itertools.count()

    def f(x):
        turn = next(turns)
        if turn == calls // 2:
            os.kill(os.getpid(), signal.SIGINT)
        if turn == calls:
            os.kill(os.getpid(), signal.SIGKILL)
        return rough(x)

    store.INTERVAL = math.inf
    if "workers" in options:
        options |= {"executor": ThreadPoolExecutor(options["workers"])}
    for _ in range(2):
        et.minimize(f, SPACES["cube"], checkpoint=FOLDER / f"killed/{name}.ckpt", **CALL, **options)


def command(folder, *arguments):
    line = [sys.executable, "-m", "evotell", *map(str, arguments)]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=True).stdout


def write_job(folder):
    (folder / "job.toml").write_text(JOB)
    for turn in range(8):
        for candidate in json.loads(command(folder, "ask", "job.toml", "-n", 2))["candidates"]:
            x, identity = candidate["x"], candidate["id"]
            if identity == 4:
                command(folder, "fail", "job.toml", identity, "--message", "out of memory")
            elif turn < 7:
                value = math.log(x["rate"]) ** 2 + x["layers"] + len(x["solver"])
                command(folder, "tell", "job.toml", identity, value)
    (folder / "status.json").write_text(command(folder, "status", "job.toml", "--history"))


def write_study(folder):
    """Two of its four seeds are done."""
    (folder / "study.toml").write_text(STUDY.replace("seeds = 4", "seeds = 2"))
    command(folder, "study", "study.toml")
    (folder / "study.toml").write_text(STUDY)


def write_classes():
    FOLDER.mkdir(exist_ok=True)
    text = json.dumps(classes(), indent=2)
    lines = re.sub(r"\[[^]]*]", lambda listed: json.dumps(json.loads(listed[0])), text)
    (FOLDER / "classes.json").write_text(f"{lines}\n")


def main():
    for name in ("checkpoints", "killed"):
        (FOLDER / name).mkdir(parents=True, exist_ok=True)
    for strategy, space in MIDWAY:
        if not (path := FOLDER / f"checkpoints/{strategy.kind}-{space}.ckpt").exists():
            opt = et.Optimizer(SPACES[space], strategy, seed=1, budget=120)
            work(opt, SPACES[space], range(8))
            opt.save(path)
    for name, case in CHECKPOINTS.items():
        if not (path := FOLDER / f"checkpoints/{name}.ckpt").exists():
            write_checkpoint(path, *case)
    for path in FOLDER.glob("checkpoints/*.ckpt"):
        if not (expected := path.with_suffix(".json")).exists():
            expected.write_text(json.dumps(contents(et.Optimizer.load(path, space_of(path)))))
    for name in KILLED:
        if not (FOLDER / f"killed/{name}.ckpt").exists():
            subprocess.run([sys.executable, "-m", __spec__.name, name], check=False)
    for name, write in (("job", write_job), ("study", write_study)):
        if not (FOLDER / name).exists():
            (FOLDER / name).mkdir()
            write(FOLDER / name)
    for lock in FOLDER.rglob("*.lock"):
        lock.unlink()


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            main()
        case ["classes"]:
            write_classes()
        case [name]:
            run_until_killed(name)
