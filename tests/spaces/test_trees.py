import math
import multiprocessing
import operator
import pickle
import re
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from typing import NewType

import numpy as np
import pytest
from numpy.typing import NDArray

import evotell as et
from evotell.core.stream import Stream
from evotell.spaces.trees import Trees
from evotell.spaces.trees.subtrees import graft, subtree_sizes

Length = NewType("Length", NDArray[np.float64])


def gate(on: NDArray[np.bool_], value: et.Vector[np.float64]) -> NDArray[np.float64]:
    return on * value


def ratio(first: Length, second: Length) -> NDArray[np.float64]:
    return first / second


def scale(factor: float, length: Length) -> Length:
    return factor * length


ARITHMETIC = [np.add, np.subtract, np.multiply, np.divide, np.negative, np.power, np.remainder]
LOGIC = [np.less, np.equal, np.logical_and, np.logical_or, np.logical_xor, np.logical_not]
PLAIN = Trees([*ARITHMETIC, np.log], variables=["x", "y"], constants=[-2, 0, 0.1, 3], max_size=25)
TYPED = Trees(
    [*ARITHMETIC, *LOGIC, np.where, gate],
    variables={"x": float, "y": float, "flag": bool},
    constants=[1.5, True],
    max_size=25,
)
UNITS = Trees([ratio, scale, np.sin], variables={"x": Length, "y": Length}, max_size=12)
SPACES = pytest.mark.parametrize("space", [PLAIN, TYPED, UNITS], ids=["plain", "typed", "units"])


def sample(space, how_many, seed=0):
    return space.domain.sample(how_many, Stream.from_seed(seed))


def assert_well_formed(space, rows):
    for row, formula in zip(rows, space.decode(rows), strict=True):
        assert np.array_equal(space.encode(formula), row)
        assert sum(node.arity for node in formula.nodes) == len(formula) - 1


@pytest.mark.parametrize(
    "text",
    [
        "x - (y - 3)",
        "x - y - 3",
        "(x + y) * -2",
        "(-2) ** (x ** 0.1)",
        "(x ** y) ** 3",
        "-(x * y)",
        "-(-x) / log(0 + y)",
    ],
)
def test_formulas_print_with_the_brackets_that_they_need(text):
    assert str(PLAIN.parse(text)) == text


@pytest.mark.parametrize("space", [PLAIN, TYPED], ids=["plain", "typed"])
def test_python_reads_the_printed_formula_as_the_same_function(space):
    x, y = np.random.default_rng(0).normal(size=(2, 7))
    inputs = {"x": x, "y": y} | ({"flag": x > 0} if space is TYPED else {})
    names = {"log": np.log, "where": np.where, "gate": gate, "c": lambda value: np.full(7, value)}
    for formula in space.decode(sample(space, 300)):
        # Constants become arrays, since Python's own numbers raise where numpy's give NaN.
        text = re.sub(r"\b(\d[\d.]*)", r"c(float(\1))", str(formula)).replace("True", "c(True)")
        with np.errstate(all="ignore"):
            expected = eval(text, names | inputs)
        with np.errstate(all="raise"):
            np.testing.assert_allclose(formula(**inputs), expected, rtol=1e-12)
            np.testing.assert_allclose(space.parse(str(formula))(**inputs), expected, rtol=1e-12)


def test_a_formula_gives_a_new_array_of_the_inputs_shape():
    x = np.arange(3.0)
    assert PLAIN.parse("3")(x, 1).tolist() == [3, 3, 3]
    assert not np.shares_memory(PLAIN.parse("x")(x, x), x)
    assert PLAIN.parse("x * y")(x, y=[[1], [2]]).tolist() == [[0, 1, 2], [0, 2, 4]]
    assert PLAIN.parse("x ** -2")(2, 0).tolist() == 0.25
    assert UNITS.parse("ratio(x, y)")(x, np.full(3, 2.0)).tolist() == [0, 0.5, 1]


def test_primitives_get_whole_arrays_even_for_constants():
    def divide(a, b):
        return np.divide(a, b, out=np.ones_like(a), where=b != 0)

    space = Trees([("/", divide)], variables=["x"], constants=[1])
    assert space.parse("1 / x")([0, 4]).tolist() == [1, 0.25]


def test_a_space_can_give_truth_values():
    space = Trees([operator.lt, operator.and_], variables=["x"], constants=[0, 2], returns=np.bool_)
    inside = space.parse("(0 < x) & (x < 2)")([-1, 1, 3])
    assert inside.dtype == np.bool_
    assert inside.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("inputs", "named"), [((1,), {}), ((1, 2, 3), {}), ((1,), {"x": 2}), ((1,), {"z": 2})]
)
def test_a_call_with_the_wrong_inputs_names_the_variables(inputs, named):
    with pytest.raises(TypeError, match=r"takes \(x, y\)"):
        PLAIN.parse("x")(*inputs, **named)


def test_a_formula_runs_in_a_spawned_process():
    formula = PLAIN.parse("x * x + log(y)")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(formula, [3], [1]).result().tolist() == [9]
        returned = pool.submit(operator.getitem, [formula], 0).result()
    assert {returned} == {formula}


def test_types_survive_pickling():
    formula = pickle.loads(pickle.dumps(TYPED.parse("gate(flag, x)")))
    assert formula([1, 2], 0, [True, False]).tolist() == [1, 0]


def test_the_deepest_formula_prints_and_evaluates():
    space = Trees([np.add], variables=["x"], max_size=1000)
    text = " + ".join(["x"] * 500)
    assert str(space.parse(text)) == text
    assert space.parse(text)(2) == 1000


@SPACES
def test_every_operator_makes_well_typed_trees_within_the_cap(space):
    domain, rng = space.domain, np.random.default_rng(1)
    rows = sample(space, 60)
    assert_well_formed(space, rows)
    for _ in range(6):
        before = rows
        rows = graft(rows, rng.permutation(rows), domain, rng.random((len(rows), 2)))
        assert_well_formed(space, rows)
        assert (rows != before).any(axis=1).mean() > 0.4
        rows = np.array([domain.neighbour(row, rng.random(domain.draws), 3) for row in rows])
        assert_well_formed(space, rows)


def test_subtree_sizes_are_those_of_the_formula():
    rows = np.array([PLAIN.encode(PLAIN.parse(text)) for text in ("log(x + y) * 3", "x", "-y")])
    sizes = subtree_sizes(rows, PLAIN.domain)[:, :7].tolist()
    assert sizes == [[6, 4, 3, 1, 1, 1, 0], [1, 0, 0, 0, 0, 0, 0], [2, 1, 0, 0, 0, 0, 0]]


def test_crossover_makes_each_possible_child_and_no_other():
    host, donor = (np.tile(PLAIN.encode(PLAIN.parse(t)), (300, 1)) for t in ("x + 3", "log(y)"))
    children = graft(host, donor, PLAIN.domain, np.random.default_rng(0).random((300, 2)))
    assert set(map(str, PLAIN.decode(children))) == {
        text.format(part) for text in ("{}", "{} + 3", "x + {}") for part in ("y", "log(y)")
    }


@pytest.mark.parametrize(
    ("space", "trees"),
    [
        (Trees([], variables=["x"]), 1),
        (Trees([np.add], variables=["x"], max_size=9), 1 + 1 + 2 + 5 + 14),  # Catalan's numbers
        (Trees([np.sin], variables=["x"], constants=[1, 2], max_size=6), 3 * 6),
        (Trees([np.less], variables=["x", "y"], returns=np.bool_), 4),
    ],
)
def test_trees_are_counted_and_each_can_be_drawn(space, trees):
    assert space.domain.cardinality == trees
    assert len(np.unique(sample(space, 5000), axis=0)) == trees


def test_a_vast_space_has_a_finite_count():
    assert Trees(ARITHMETIC, variables=["x"], max_size=1000).domain.cardinality == 1e18


def test_many_constants_do_not_crowd_out_the_variable():
    space = Trees([], variables=["x"], constants=np.arange(1000) / 8)
    texts = [str(formula) for formula in space.decode(sample(space, 1000))]
    assert 450 < texts.count("x") < 550
    assert len(set(texts)) > 300


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("x +", "cannot read"),
        ("z", "no leaf z"),
        ("x + 7", "no leaf 7"),
        ("sin(x)", "no primitive sin"),
        ("gate(x)", "no primitive gate of arity 1"),
        ("gate(x, x)", "x gives float, where the formula needs bool"),
        ("x < y", "< gives bool"),
        ("x.real", "'x.real' cannot be part"),
        ("x" + " + x" * 13, "27 nodes, and max_size is 25"),
    ],
)
def test_text_that_is_not_in_the_space_is_refused_by_name(text, problem):
    with pytest.raises(ValueError, match=problem):
        TYPED.parse(text)


@pytest.mark.parametrize(
    ("primitives", "settings", "problem"),
    [
        ([math.sin], {}, "sin must map arrays"),
        ([np.sum], {}, "sum must map arrays"),
        ([max], {}, "signature of the primitive max"),
        (["add"], {}, "must be a function"),
        ([lambda a: a], {}, "give it a name"),
        ([("*", np.sin)], {}, "cannot be written as '\\*'"),
        ([np.add, operator.add], {}, "name \\+ is given twice"),
        ([np.sin], {"variables": ["sin"]}, "name sin is given twice"),
        ([np.less], {}, "< gives bool, for which"),
        ([gate], {}, "gives bool"),
        ([], {"variables": []}, "gives float"),
        ([], {"variables": "xy"}, "names in order"),
        ([], {"variables": ["a b"]}, "identifier"),
        ([], {"constants": [math.nan]}, "finite"),
        ([], {"constants": ["1"]}, "number or a bool"),
        ([], {"constants": count()}, "at most 100,000"),
        ([], {"max_size": 0}, "max_size must be"),
        ([], {"returns": str}, "returns must be"),
        ([np.less], {"returns": np.bool_, "max_size": 2}, "smallest formula has 3"),
    ],
)
def test_a_bad_definition_is_refused_with_its_cause(primitives, settings, problem):
    with pytest.raises((TypeError, ValueError), match=problem):
        Trees(primitives, **{"variables": ["x"], **settings})


def test_fingerprints_tell_spaces_apart():
    def fingerprint(primitive=np.add, name="x", **settings):
        return Trees([primitive], variables=[name], **settings).fingerprint()

    assert fingerprint(constants=[1, 2]) == fingerprint(constants=[2.0, 1.0])
    others = [
        fingerprint(),
        fingerprint(np.multiply),
        fingerprint(name="y"),
        fingerprint(max_size=9),
        fingerprint(constants=[1]),
        fingerprint(constants=[2]),
    ]
    assert len(set(others)) == len(others)
