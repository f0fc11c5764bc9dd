import tomllib

import pytest
from pydantic import ValidationError

import evotell as et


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
