import copy
import json
import os
import pickle
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evotell as et
from evotell.driver.storage.checkpoint import FORMAT
from tests.catalogue import SPACES, bowl, work

BOX = SPACES["box"]
FIXTURES = Path(__file__).parents[1] / "stored/format-1/checkpoints"
BUDGET = 120


def midway(strategy=None, space=BOX):
    opt = et.Optimizer(space, strategy, seed=1, budget=BUDGET)
    work(opt, space, range(8))
    return opt


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        header, block = json.loads(archive.read("state.json")), archive.read("arrays.bin")
    text = change(header) or json.dumps(header)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("state.json", text)
        archive.writestr("arrays.bin", block)


@pytest.fixture
def path(tmp_path):
    midway().save(tmp_path / "run")
    return tmp_path / "run"


def test_a_file_that_was_cut_short(path):
    whole = path.read_bytes()
    for length in (0, 10, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(et.CheckpointError, match="cut short"):
            et.Optimizer.load(path, BOX)


def test_a_newer_format_is_refused_and_left_as_it_was(path):
    rewrite(path, lambda header: header.update(format=FORMAT + 1))
    path.with_name("run.journal").write_text("a line of that format\n")
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with pytest.raises(et.CheckpointError, match=f"newer format {FORMAT + 1}"):
        et.Optimizer.load(path, BOX)
    with pytest.raises(et.CheckpointError, match=f"newer format {FORMAT + 1}"):
        et.minimize(np.sum, BOX, seed=1, budget=BUDGET, checkpoint=path)
    assert {file: file.read_bytes() for file in before} == before


def test_another_space(path):
    with pytest.raises(et.CheckpointError, match="another space"):
        et.Optimizer.load(path, et.Box(low=[-5, 1, 0], high=[5, 1, 2e9]))


def test_a_crash_while_saving_leaves_the_last_good_file(path, monkeypatch):
    def crash(_):
        raise OSError(28, "No space left on device")

    good = path.read_bytes()
    monkeypatch.setattr(os, "fsync", crash)
    with pytest.raises(OSError, match="No space left"):
        midway(et.GA()).save(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [good]


@pytest.mark.parametrize(
    "state",
    [
        '["state", "os", "system", {}]',
        '["state", "subprocess", "Popen", {"args": "touch hacked"}]',
        '["array", "|O", [1], "C", 0]',
        '["array", "<f8", [1000000, 1000000, 1000], "C", 0]',
        '["config", {"kind": "eval"}]',
        '["list", ' * 100_000 + "]" * 100_000,
    ],
    ids=["function", "class", "objects", "huge", "kind", "deep"],
)
def test_a_hostile_file_runs_nothing_and_takes_no_memory(path, state):
    rewrite(path, lambda header: json.dumps(header | {"state": 0}).replace(": 0}", f": {state}}}"))
    tracemalloc.start()
    with pytest.raises(et.CheckpointError):
        et.Optimizer.load(path, BOX)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@given(st.integers(0), st.binary(min_size=1, max_size=8))
def test_damage_is_noticed_or_harmless(tmp_path, place, noise):
    whole = (FIXTURES / "Auto-box.ckpt").read_bytes()
    place %= len(whole)
    (tmp_path / "run").write_bytes(whole[:place] + noise + whole[place + len(noise) :])
    try:
        loaded = et.Optimizer.load(tmp_path / "run", BOX)
    except et.CheckpointError:
        return
    intact = et.Optimizer.load(FIXTURES / "Auto-box.ckpt", BOX)
    assert work(loaded, BOX, range(3)) == work(intact, BOX, range(3))


@pytest.mark.parametrize("strategy", [et.GA(size=200), et.CMAES(size=200, diagonal=True)], ids=str)
def test_the_state_does_not_grow_with_the_run(strategy, tmp_path):
    opt, sizes = et.Optimizer(et.Box(low=-1, high=2, dim=400), strategy, seed=1, budget=10**6), []
    for evaluations in (2000, 40_000):
        while opt.evaluations < evaluations:
            batch = opt.ask()
            opt.tell(batch, np.abs(batch.x).sum(axis=1))
        opt.save(tmp_path / "run")
        sizes.append((tmp_path / "run").stat().st_size)
    assert sizes[1] < 1.05 * sizes[0]


@pytest.mark.parametrize("name", SPACES)
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda opt: pickle.loads(pickle.dumps(opt))])
def test_a_copy_goes_on_as_the_original_does(name, copied):
    opt, f = et.Optimizer(SPACES[name], seed=1), bowl(SPACES[name])
    batch = opt.ask()
    twin = copied(opt)
    for each in (opt, twin):
        each.tell(batch, [f(candidate.x) for candidate in batch])
    assert opt.ask().rows.tolist() == twin.ask().rows.tolist() != []
