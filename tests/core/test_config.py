import copy
import subprocess
import sys
import tomllib
from typing import Generic, TypeVar

import pytest
from pydantic import ValidationError

import evotell as et
from evotell.authoring import Controller, Cube, Domain, state
from evotell.core import config
from evotell.core.built_in import load_built_ins
from evotell.testing import check_strategy


def test_a_composition_loads_from_toml():
    text = 'kind = "ipop"\ngrowth = 3\n[inner]\nkind = "CMAES"\nsize = 12'
    assert et.Strategy.model_validate(tomllib.loads(text)) == et.IPOP(
        inner=et.CMAES(size=12), growth=3
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kind": "CMA"}, "unknown kind 'CMA': expected one of"),
        ({"size": 3}, "`kind` is missing"),
        ({"kind": "CMAES", "step_sise": 0.1}, "step_sise"),
        ({"kind": "GA", "size": 0}, "greater than or equal to 1"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(ValidationError, match=message):
        et.Strategy.model_validate(settings)


def test_a_nested_strategy_that_does_not_suit_the_space_is_refused():
    with pytest.raises(TypeError, match="CMAES cannot search Permutations"):
        et.Optimizer(et.Permutations(5), et.IPOP(inner=et.BIPOP(inner=et.CMAES())), seed=1)


D = TypeVar("D", bound=Domain)


class Modern[T: Domain](Controller[T]):
    def start(self, domain, setup, stream, /):
        return self.inner.start(domain, setup, stream)


class Classic(Controller[D], Generic[D]):
    start = Modern.start


class Implicit(Controller[D]):
    start = Modern.start


@pytest.mark.parametrize("controller", [Modern, Classic, Implicit])
def test_a_generic_controller_can_be_written_in_either_syntax(controller):
    check_strategy(controller[Cube](inner=et.CMAES()), et.Box(low=-1, high=2, dim=2))


def test_a_copy_is_checked_as_a_new_strategy_is():
    assert copy.replace(et.CMAES(size=5), step_size=0.1) == et.CMAES(size=5, step_size=0.1)
    with pytest.raises(ValueError, match="size"):
        copy.replace(et.CMAES(), size=-3)
    with pytest.raises(ValueError, match="step_sise"):
        et.CMAES().model_copy(update={"step_sise": 0.1})


def test_a_users_kind_hides_a_built_in_one_except_in_stored_runs(tmp_path, monkeypatch):
    space, built_in = et.Box(low=0, high=1, dim=2), et.IPOP(inner=et.Kick(inner=et.CMAES()))
    et.Optimizer(space, built_in, seed=1).save(tmp_path / "run")
    monkeypatch.setattr(config, "_KINDS", config._KINDS.copy())

    class Kick(Implicit): ...

    assert type(et.Strategy.model_validate({"kind": "Kick", "inner": {"kind": "GA"}})) is Kick
    assert et.Optimizer.load(tmp_path / "run", space).settings.strategy == built_in
    assert et.Strategy.model_validate_json(built_in.model_dump_json()) == built_in


def test_a_kind_loads_in_a_process_that_has_not_used_it():
    code = "from evotell import Strategy; print(Strategy.model_validate({'kind': 'P3'}))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "P3()\n"


def test_a_state_label_cannot_be_taken_twice():
    load_built_ins()
    with pytest.raises(TypeError, match="Race is taken"):
        state(type("Race", (), {"__module__": "evotell.elsewhere"}))
