"""What users stored with a release opens whole, and goes on."""

import json
import shutil
import subprocess
import sys
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest

import evotell as et
from evotell.driver.storage import upgrades
from evotell.driver.storage.checkpoint import FORMAT
from evotell.studies import StudyError, Trials
from tests.catalogue import bowl
from tests.stored.runs import CALL, KILLED, SPACES, classes, contents, rough, space_of

HERE = Path(__file__).parent
CHECKPOINTS = sorted(HERE.glob("format-*/checkpoints/*.ckpt"))
RELEASED = sorted({path.parents[1] for path in CHECKPOINTS})
AS_WRITTEN = np.show_config("dicts")["SIMD Extensions"].get("found") == ["X86_V3"]
"""Whether this processor rounds like the one that wrote format 1's checksums of points."""
NEVER_STORED = {
    *("Evolution", "LocalSearch", "SelfAdaptive", "Succession", "Wrapper", "Seeded"),  # bases
    *("BitStrings", "Cube", "Grammar", "Grid", "Orders", "Symbol"),  # the space is given again
    *("AgreementRecord", "CoalescenceRecord", "Echo", "Report"),  # made for the moment
}


def named(path):
    return f"{path.parents[1].name}/{path.stem}" if path.suffix else path.name


def listed(folder):
    return json.loads((folder / "classes.json").read_text())


def labels_in(path):
    def walk(tree):
        if isinstance(tree, list) and tree[:2] == ["state", "evotell"]:
            yield tree[2]
        if isinstance(tree, list | dict):
            for member in tree.values() if isinstance(tree, dict) else tree:
                yield from walk(member)

    with zipfile.ZipFile(path) as archive:
        return set(walk(json.loads(archive.read("state.json"))["state"]))


def assert_within(now, then, where="contents"):
    """Results may gain fields, and a run that had no history now has an empty one."""
    if isinstance(then, dict):
        for name, value in then.items():
            if value is not None or name != "history":
                assert_within(now[name], value, f"{where}.{name}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, value in enumerate(then):
            assert_within(now[index], value, f"{where}[{index}]")
    else:
        assert now == (pytest.approx(then, rel=1e-12) if type(then) is float else then), where


def assert_opens_whole_and_ends(path, tmp_path):
    space, expected = space_of(path), json.loads(path.with_suffix(".json").read_text())
    opt = et.Optimizer.load(path, space)
    assert_within(contents(opt), expected)
    opt.save(tmp_path / "again")
    opt = et.Optimizer.load(tmp_path / "again", space)
    assert_within(contents(opt), expected)
    before, f = opt.best_value, bowl(space)
    sign = -1 if opt.settings.maximize else 1
    while not opt.done:
        batch = opt.pending() or opt.ask()
        opt.tell(batch, [sign * f(candidate.x) for candidate in batch])
    assert opt.result().reason != "unfinished"
    assert before is None or sign * opt.best_value <= sign * before


def test_the_classes_are_those_that_are_listed_for_todays_format():
    assert classes() == listed(HERE / f"format-{FORMAT}"), (
        "If a release has this format, raise FORMAT and write an upgrade. "
        "Then run python -m tests.stored.write classes"
    )


@pytest.mark.parametrize("folder", RELEASED, ids=named)
def test_every_class_that_has_changed_since_a_release_has_an_upgrade(folder):
    number, then, now = int(folder.name.partition("-")[2]), listed(folder), classes()
    upgraded = {name for n, names in upgrades.UPGRADES.items() if n >= number for name in names}
    state = now["state"]
    changed = {n for n, fields in then["state"].items() if set(state.get(n, "?")) != set(fields)}
    assert changed - NEVER_STORED <= upgraded
    for kind, fields in then["settings"].items():
        assert set(fields) <= set(now["settings"][kind]), kind


@pytest.mark.parametrize("folder", RELEASED, ids=named)
def test_every_class_is_in_a_stored_checkpoint(folder):
    stored = set().union(*map(labels_in, folder.glob("checkpoints/*.ckpt")))
    assert listed(folder)["state"].keys() - stored <= NEVER_STORED


@pytest.mark.filterwarnings("ignore:the stored run began when:RuntimeWarning")
@pytest.mark.parametrize("path", CHECKPOINTS, ids=named)
def test_a_checkpoint_opens_whole_and_runs_to_its_end(path, tmp_path):
    assert_opens_whole_and_ends(path, tmp_path)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("agreed-cube", "CMAESSearch"),
        ("agreeing-cube", "ChainSearch"),
        ("Auto-bits", "Climber"),
        ("history-mixed", "SurrogateSearch"),
        ("IPOP-mixed", "IPOPSearch"),
        ("estimate-cube", "CMAESSearch"),
    ],
)
def test_a_run_outlives_the_class_of_its_search(name, label, tmp_path, monkeypatch):
    path = HERE / f"format-1/checkpoints/{name}.ckpt"
    monkeypatch.setitem(upgrades.UPGRADES[1], label, upgrades.removed)
    assert_opens_whole_and_ends(path, tmp_path)


def test_the_search_that_takes_over_starts_from_the_best_point(monkeypatch):
    monkeypatch.setitem(upgrades.UPGRADES[1], "QuasiNewtonSearch", upgrades.removed)
    opt = et.Optimizer.load(HERE / "format-1/checkpoints/line-cube.ckpt", SPACES["cube"])
    best = opt.result().x
    while opt._engine.root is None:
        opt.fail(opt.pending() or opt.ask())
    assert ((abs(opt.ask().x - best) > 1e-9).sum(axis=1) == 1).all()  # a probe along each axis


@pytest.mark.parametrize("name", KILLED)
@pytest.mark.parametrize("folder", RELEASED, ids=named)
def test_a_killed_run_resumes_with_every_result(folder, name, tmp_path):
    shutil.copytree(folder / "killed", tmp_path, dirs_exist_ok=True)
    path, space, calls = tmp_path / f"{name}.ckpt", SPACES["cube"], []
    lines = [line.split() for line in Path(f"{path}.journal").read_text().splitlines()]
    paid = {int(line[1]): float(line[3]) for line in lines if line[0] in ("result", "point")}
    options = {key: value for key, value in KILLED[name][0].items() if key != "workers"}
    options.pop("ahead", None)
    with warnings.catch_warnings(record=True) as caught:
        if folder.name == "format-1" and name != "ga" and not AS_WRITTEN:
            warnings.filterwarnings("always", "the last .* are spent again")
        result = et.minimize(
            lambda x: calls.append(x) or rough(x), space, checkpoint=path, **CALL, **options
        )
    lost = sum(int(str(warning.message).split()[2]) for warning in caught)
    assert result.evaluations == CALL["budget"]
    # Up to six were under way at Ctrl-C, or at the kill.
    assert len(calls) <= CALL["budget"] - KILLED[name][1] + lost + 6
    told = dict(zip(result.history["id"].tolist(), result.history["value"].tolist(), strict=True))
    assert sum(told.get(i) != pytest.approx(paid[i], nan_ok=True) for i in paid) <= lost


def test_a_journal_of_checksums_says_what_it_cannot_place(tmp_path, monkeypatch):
    shutil.copytree(HERE / "format-1/killed", tmp_path, dirs_exist_ok=True)
    monkeypatch.setitem(upgrades.UPGRADES[1], "GASearch", upgrades.removed)
    with pytest.warns(RuntimeWarning, match=r"results of .* are spent again"):
        et.minimize(
            rough, SPACES["cube"], checkpoint=tmp_path / "ga.ckpt", **CALL, **KILLED["ga"][0]
        )


def test_a_changed_default_does_not_block_a_resume(tmp_path, monkeypatch):
    call = {"seed": 1, "checkpoint": tmp_path / "run"}
    et.minimize(rough, SPACES["cube"], et.CMAES(), budget=20, **call)
    with pytest.raises(et.CheckpointError, match=r"step_size=0\.3"):
        et.minimize(rough, SPACES["cube"], et.CMAES(step_size=0.3), budget=30, **call)
    monkeypatch.setattr(et.CMAES.model_fields["step_size"], "default", 0.3)
    result = et.minimize(rough, SPACES["cube"], et.CMAES(step_size=0.3), budget=30, **call)
    assert result.evaluations == 30


def test_an_altered_plan_of_an_older_release_resumes_under_todays(tmp_path):
    space, call = SPACES["cube"], {"seed": 1, "checkpoint": tmp_path / "run"}
    older = et.Optimizer(space, et.Agreement(inner=et.DE(), runs=6), seed=1, budget=20)
    older._saved.begun_in = 1
    older.save(tmp_path / "run")
    plan = et.Auto().plan(space)
    with pytest.raises(et.CheckpointError, match="runs=6"):
        et.minimize(rough, space, plan.model_copy(update={"runs": 7}), budget=30, **call)
    result = et.minimize(rough, space, plan.model_copy(update={"runs": 6}), budget=30, **call)
    assert result.evaluations == 30


def command(folder, *arguments):
    line = [sys.executable, "-m", "evotell", *map(str, arguments)]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("folder", RELEASED, ids=named)
def test_a_job_has_its_open_candidates_and_runs_to_its_end(folder, tmp_path):
    shutil.copytree(folder / "job", tmp_path, dirs_exist_ok=True)
    expected = json.loads((tmp_path / "status.json").read_text())
    assert_within(json.loads(command(tmp_path, "status", "job.toml", "--history")), expected)
    first, second = expected["pending"]
    command(tmp_path, "tell", "job.toml", first["id"], -1)
    command(tmp_path, "cancel", "job.toml", second["id"])
    (tmp_path / "simulate.py").write_text("print(5)")
    end = json.loads(command(tmp_path, "run", "job.toml"))
    assert (end["x"], end["f"], end["evaluations"]) == (first["x"], -1, 40)


@pytest.mark.parametrize("folder", RELEASED, ids=named)
def test_a_half_done_study_keeps_its_runs_and_does_the_rest(folder, tmp_path):
    shutil.copytree(folder / "study", tmp_path, dirs_exist_ok=True)
    done = {path: path.read_bytes() for path in tmp_path.glob("study-results/runs/*/*/*")}
    command(tmp_path, "study", "study.toml")
    assert {path: path.read_bytes() for path in done} == done
    assert len(Trials.load(tmp_path / "study-results")) == len(done) == 12


def test_a_study_of_a_newer_release_is_refused(tmp_path):
    shutil.copytree(HERE / "format-1/study/study-results", tmp_path, dirs_exist_ok=True)
    (tmp_path / "runs/ripples/race/1.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(StudyError, match=f"newer format {FORMAT + 1}"):
        Trials.load(tmp_path)
