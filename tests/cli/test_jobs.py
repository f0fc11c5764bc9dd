import json
import os
import re
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from evotell.cli.app import app
from tests.driver.loop.functions import eventually, gone

PARAMETERS = """
[parameters]
rate = { low = 1e-3, high = 10, log = true }
layers = { low = 1, high = 4, integer = true }
mode = { choices = ["fast", "slow; echo $HOME 'é'", true] }
"""
EVOTELL = [sys.executable, "-m", "evotell"]


@pytest.fixture
def job(tmp_path):
    def write(settings="", program=None, arguments=()):
        if program is not None:
            (tmp_path / "program.py").write_text(program)
            command = [sys.executable, "-S", "program.py", *arguments]
            settings += f"\ncommand = {json.dumps(command)}"
        (tmp_path / "job.toml").write_text(settings + PARAMETERS, encoding="utf-8")
        return tmp_path / "job.toml"

    return write


def evotell(*arguments, status=0):
    outcome = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert outcome.exit_code == status, outcome.output
    return outcome.stderr if status else json.loads(outcome.stdout, parse_constant=pytest.fail)


def test_a_program_can_print_many_residuals_with_constraints_and_outputs(job):
    program = """
import json, sys
rate = json.load(sys.stdin)["rate"]
rules = {"cap": rate - 20, "tie": {"equal": 0.01, "tolerance": 0.1}}
outputs = {"twice": 2 * rate}
print(json.dumps({"residuals": [rate - 2] * 5000, "violation": rules, "outputs": outputs}))
"""
    result = evotell("run", job("budget = 4", program))
    rate = result["x"]["rate"]
    assert result["f"] == pytest.approx(5000 * (rate - 2) ** 2)
    assert (result["constraints"], result["broken"]) == ({"cap": rate - 20, "tie": 0.01}, [])
    assert (result["outputs"], result["doubts"]["mode"]) == ({"twice": 2 * rate}, "not a real")


def test_tell_takes_json_and_refuses_a_changed_vector(job):
    path = job('strategy = "CMAES"')
    evotell("ask", path, "-n", 2)
    assert evotell("tell", path, 0, '{"value": 1, "violation": [2, -1]}')["broken"] == ["g0"]
    refusal = evotell("tell", path, 1, '{"value": 1, "violation": [2]}', status=2)
    assert "the first had 2, and this one has 1" in refusal
    assert evotell("tell", path, 1, '{"value": 1, "violation": [-2, -1]}')["broken"] == []


def test_a_program_gets_its_candidate_by_arguments_and_as_json(job):
    program = """
import json, os, sys
x = json.load(sys.stdin)
mode = "true" if x["mode"] is True else x["mode"]
seed = os.environ["EVOTELL_SEED"]
assert sys.argv[1:] == [f"--rate={x['rate']}", str(x["layers"]), mode, seed, "{rate}", "{ $1 }"]
print("some log", 12, sep="\\n")
print(-x["rate"], end="\\r\\n\\n")
"""
    arguments = ["--rate={rate}", "{layers}", "{mode}", "{seed}", "{{rate}}", "{ $1 }"]
    settings = "budget = 12\nworkers = 2\nhistory = true\nmaximize = true\nstrategy = 'GA'"
    path = job(settings, program, arguments)
    answer = evotell("run", path)
    assert (answer["reason"], answer["evaluations"], answer["errors"]) == ("budget", 12, {})
    history = evotell("status", path, "--history")["history"]
    assert answer["f"] == -answer["x"]["rate"] == -min(history["rate"])
    assert len(set(history["mode"])) == 3


def test_run_again_it_resumes(job, tmp_path):
    program = "print(1, file=open('calls', 'a'))\nimport sys\nprint(sys.argv[1])"
    first = evotell("run", job("budget = 3", program, ["{rate}"]))
    assert evotell("run", tmp_path / "job.toml") == first
    assert evotell("run", job("budget = 5", program, ["{rate}"]))["evaluations"] == 5
    assert len((tmp_path / "calls").read_text().split()) == 5
    assert "another seed" in evotell("run", job("budget = 5\nseed = 9", program), status=2)


def test_a_program_that_hangs_is_ended_with_its_children(job, tmp_path):
    program = """
import os, subprocess, sys, time
if not os.path.exists("pids"):
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"])
    print(os.getpid(), child.pid, file=open("pids", "w"), flush=True)
    time.sleep(60)
print(1)
"""
    answer = evotell("run", job("budget = 2\ntimeout = 2", program))
    assert answer["errors"] == {"TimeoutError: no result after 2 s": 1}
    assert eventually(lambda: all(gone(int(p)) for p in (tmp_path / "pids").read_text().split()))


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("import numpyy", "exited with status 1: ModuleNotFoundError: No module named 'numpyy'"),
        ("import os; os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("print('time = 3')", "should be a number.*got 'time = 3'"),
        ("print('1,5')", "got '1,5'"),
        ("print('x' + '1' * 100_000)", "should be a number"),
        ("""print('{"value": 1, "violaton": 2}')""", "should be a number"),
        ("", "it printed nothing"),
        ("print('nan')", "all 1 evaluations failed"),
    ],
)
def test_a_program_that_gives_no_value_is_reported(job, program, message):
    assert re.search(message, evotell("run", job("budget = 1", program), status=1))


@pytest.mark.parametrize(
    ("line", "f", "violation"),
    [('{"value": 2, "violation": 0.5}', 2, 0.5), ('{"violation": 3}', None, 3), ("inf", None, 0)],
)
def test_a_program_can_report_a_violation_and_then_the_run_fails(job, line, f, violation):
    path = job("budget = 1", f"print({line!r})")
    outcome = CliRunner().invoke(app, ["run", str(path)])
    answer = json.loads(outcome.stdout)
    assert (answer["f"], answer["violation"], outcome.exit_code) == (f, violation, violation > 0)


def test_another_command_is_refused_unless_it_is_the_same_problem(job):
    evotell("run", job("budget = 1", "print(1)"))
    path = job("budget = 2", "print(1)", ["--fast"])
    assert "holds a run with the command" in evotell("run", path, status=2)
    assert evotell("run", path, "--same-problem")["evaluations"] == 2
    assert evotell("run", path)["evaluations"] == 2


def test_an_edited_program_is_pointed_out(job, tmp_path):
    evotell("run", path := job("budget = 1", "print(1)"))
    assert not CliRunner().invoke(app, ["run", str(path)]).stderr
    os.utime(tmp_path / "job.ckpt", (0, (tmp_path / "program.py").stat().st_mtime - 1))
    assert "program.py has changed" in CliRunner().invoke(app, ["run", str(path)]).stderr


def test_a_result_counts_if_it_is_told_beside_a_run_or_after_it(job, tmp_path):
    program = """
import os, time
open("began", "w")
while not os.path.exists("go"):
    time.sleep(0.01)
print(1)
"""
    path = job("budget = 3\nstrategy = 'GA'", program)
    beside, after = evotell("ask", path, "-n", 2)["candidates"]
    with subprocess.Popen([*EVOTELL, "run", path], stdout=subprocess.PIPE) as run:
        try:
            assert eventually((tmp_path / "began").exists)
            assert evotell("tell", path, beside["id"], -7)["f"] == -7
            assert evotell("status", path)["f"] == -7
            assert "already told" in evotell("tell", path, beside["id"], -8, status=2)
        finally:
            (tmp_path / "go").touch()
        answer = json.load(run.stdout)
    assert (answer["x"], answer["f"], answer["evaluations"]) == (beside["x"], -7, 3)
    assert evotell("tell", path, after["id"], -9)["x"] == after["x"]
    assert "already told" in evotell("tell", path, after["id"], -9, status=2)


def test_ask_tell_fail_cancel_and_status(job):
    path = job("budget = 3\nguess = { rate = 0.5, layers = 2, mode = 'fast' }")
    [guess] = evotell("ask", path)["candidates"]
    assert guess["x"] == {"rate": 0.5, "layers": 2, "mode": "fast"}
    assert evotell("fail", path, guess["id"], "--message", "no licence")["errors"] == {
        "no licence": 1
    }
    first, second = evotell("ask", path, "-n", 5)["candidates"]
    assert evotell("ask", path) == {"done": False, "candidates": []}
    assert evotell("tell", path, second["id"], "-2.5e-1")["f"] == -0.25
    assert evotell("status", path)["pending"] == [first]
    evotell("cancel", path, first["id"])
    [again] = evotell("ask", path)["candidates"]
    assert again["x"] == first["x"]
    answer = evotell("tell", path, again["id"], -9, "--violation", 1)
    assert (answer["done"], answer["reason"], answer["x"]) == (True, "budget", second["x"])


def test_misuse_is_named_and_changes_nothing(job):
    path = job()
    assert "does not exist" in evotell("tell", path, 0, 1, status=2)
    assert "command: this key is required" in evotell("run", path, status=2)
    evotell("ask", path)
    before = evotell("status", path)
    assert "never asked" in evotell("tell", path, 7, 1, status=2)
    assert "infinitely good" in evotell("tell", path, 0, "-inf", status=2)
    assert evotell("status", path) == before
    evotell("tell", path, 0, 1)
    assert "already told" in evotell("tell", path, 0, 1, status=2)
    assert "No such file" in evotell("run", path.with_name("missing.toml"), status=2)
    assert "is not found" in evotell("run", job("command = ['./nothing']"), status=2)


def test_commands_at_the_same_time_take_turns(job):
    path = job("strategy = 'GA'")
    ids = [candidate["id"] for candidate in evotell("ask", path, "-n", 3)["candidates"]]
    tells = [[*EVOTELL, "tell", path, str(i), str(i)] for i in ids]
    started = [subprocess.Popen(tell, stdout=subprocess.DEVNULL) for tell in tells]
    assert [process.wait() for process in started] == [0] * 3
    assert evotell("status", path)["evaluations"] == 3


def test_a_run_can_be_watched_but_not_joined_and_ends_at_ctrl_c(job, tmp_path):
    program = """
import os, time
if os.path.exists("once"):
    print(os.getpid(), file=open("pid", "w"), flush=True)
    time.sleep(60)
open("once", "w")
print(4)
"""
    path, pid = job("", program), tmp_path / "pid"
    with subprocess.Popen(
        [*EVOTELL, "run", path],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as run:
        try:
            assert eventually(lambda: pid.exists() and pid.read_text())
            assert evotell("status", path)["f"] == 4
            assert "in use by another run" in evotell("run", path, status=2)
        finally:
            run.send_signal(signal.SIGINT)
        printed, complaints = run.communicate(timeout=20)
    answer = json.loads(printed)
    assert (run.returncode, complaints) == (130, b"")
    assert (answer["reason"], answer["f"], answer["failures"]) == ("unfinished", 4, 0)
    assert eventually(lambda: gone(int(pid.read_text())))


TRADE = 'objectives = { cost = "min", yield = "max" }\n'


def test_a_job_with_several_objectives_ends_in_a_front(job):
    program = """
import json, sys
x = json.load(sys.stdin)
if x["layers"] == 4:
    print(json.dumps({"violation": 1}))
else:
    print(json.dumps({"cost": x["rate"] + x["layers"], "yield": x["rate"], "outputs": {"n": 1}}))
"""
    path = job(TRADE + "budget = 12", program)
    result = evotell("run", path)
    assert (result["done"], result["evaluations"], result["failures"]) == (True, 12, 0)
    assert result["knee"] in result["front"]
    for point in result["front"]:
        x = point["x"]
        assert point["f"] == {"cost": x["rate"] + x["layers"], "yield": x["rate"]}
    yields = [point["f"]["yield"] for point in result["front"]]
    assert yields == sorted(set(yields))
    assert evotell("status", path)["front"] == result["front"]


def test_tell_reads_several_objectives_in_order_or_by_name(job):
    path = job(TRADE + 'strategy = "NSGA2"')
    forms = ["1 2", "1,2", "[1, 2]", "(1, 2)", "yield = 2, cost = 1", '{"value": [1, 2]}']
    forms.append('{"value": {"yield": 2, "cost": 1}}')
    evotell("ask", path, "-n", len(forms) + 1)
    for wrong, cause in (("1", "it has 1 of"), ("1,5 2,5", "has 4"), ("cost=1 gain=2", "called")):
        assert cause in evotell("tell", path, 0, wrong, status=2)
    assert evotell("tell", path, len(forms), "nan")["front"] is None
    for identity, form in enumerate(forms):
        [point] = evotell("tell", path, identity, form)["front"]
        assert point["f"] == {"cost": 1, "yield": 2}
    assert "holds a run with objectives=" in evotell("status", job('strategy = "GA"'), status=2)


def test_a_job_ends_in_time_and_another_starts_from_its_results(job):
    program = "import sys; print(sys.argv[1])"
    path = job('time_limit = 1e-3\nbudget = 2\ncheckpoint = "old.ckpt"', program, ["{rate}"])
    ends = [evotell("run", path) for _ in range(2)]
    assert [(end["done"], end["reason"]) for end in ends] == [(False, "time"), (True, "budget")]
    evotell("ask", path := job('known = "old.ckpt"'))
    assert (evotell("status", path)["f"], evotell("status", path)["evaluations"]) == (
        ends[1]["f"],
        0,
    )
