"""What failures say, and what they allow a run to claim."""

import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import evotell as et
from evotell.driver.inputs.mistakes import is_mistake

BOX = et.Box(low=-5, high=5, dim=2)


class NoSuchSpeciesError(KeyError):
    pass


def raises(error):
    def branch(_):
        raise error

    return branch


def with_branch(branch):
    return lambda x: branch(x) if x[0] > 2 else float(np.sum((x - 1) ** 2))


BUGS = {
    "name": lambda _: undefined,  # noqa: F821
    "no return": lambda _: None,
    "index": lambda x: x[2],
    "write": lambda x: x.sort(),
    "write in place": lambda x: np.add(x, 1, out=x),
    "shapes": lambda x: x + np.ones(3),
    "subclass": raises(NoSuchSpeciesError("argon")),
}
DIVERGENCES = {
    "nan": lambda _: math.nan,
    "overflow": lambda _: math.exp(1e6),
    "domain": lambda _: math.sqrt(-1),
    "singular": lambda _: np.linalg.inv(np.zeros((2, 2))),
    "runtime": raises(RuntimeError("the step is too small")),
}


@pytest.mark.parametrize("name", BUGS | DIVERGENCES)
def test_a_bug_on_part_of_the_space_forbids_a_claim_and_divergence_does_not(name, caplog):
    result = et.minimize(with_branch((BUGS | DIVERGENCES)[name]), BOX, seed=1)
    assert result.failures
    assert result.reason == ("undecided" if name in BUGS else "agreed")
    assert ("seems to have a bug" in caplog.text) == (name in BUGS)


def test_a_bug_in_a_worker_forbids_a_claim_after_a_resume_too(tmp_path):
    f, options = with_branch(BUGS["index"]), {"seed": 1, "checkpoint": tmp_path / "run"}
    assert et.minimize(f, BOX, workers=1, **options).reason == "undecided"
    assert et.Optimizer.load(tmp_path / "run", BOX).result().reason == "undecided"


@pytest.mark.parametrize(
    ("message", "mistake"),
    [
        ("exited with status 1: NameError: name 'a' is not defined", True),
        ("exited with status 1: Error in f(x) : object 'a' not found", True),
        ("exited with status 127: run.sh: line 3: solvr: command not found", True),
        ("exited with status 1: ArithmeticError: negative concentration", False),
        ("was killed by signal 8 (Floating point exception)", False),
    ],
)
def test_a_programs_bug_is_known_by_its_message(message, mistake):
    assert is_mistake(message) == mistake


def test_many_messages_hide_no_new_kind_and_take_bounded_room():
    opt = et.Optimizer(BOX, et.GA(), seed=1)
    words = map("".join, itertools.product("abcdefgh", repeat=3))
    for message in [
        *(f"RuntimeError: diverged at step {step} in /tmp/{step:x}a" for step in range(300)),
        "OSError: the disk is full",
        *words,
        "NameError: a",
    ]:
        opt.fail(opt.ask(1), message)
    assert opt.errors["RuntimeError: diverged at step # in #"] == 200
    assert opt.errors["OSError: the disk is full"] == opt.errors["NameError: a"] == 1
    assert sum(opt.errors.values()) == opt.failures
    assert len(opt.errors) <= 302


@pytest.mark.parametrize("threads", [False, True])
def test_stop_iteration_ends_the_run_and_is_no_failure(threads):
    values = iter(range(20))
    with ThreadPoolExecutor(1) as executor:
        options = {"seed": 1, "executor": executor if threads else None}
        result = et.minimize(lambda _: next(values), BOX, **options)
        assert (result.reason, result.evaluations, result.failures) == ("stopped", 20, 0)
        with pytest.raises(StopIteration):
            et.minimize(lambda _: next(values), BOX, **options)
