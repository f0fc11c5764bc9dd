import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evotell as et
from evotell.cli.files import UsageError
from evotell.cli.job_file import Settings, read_job
from evotell.cli.parameters import Parameter
from evotell.core.stream import Stream

SOUND = """\
command = ["sim", "{a}"]
seed = 3
budget = 1e3
strategy = { kind = "IPOP", inner = { kind = "CMAES", size = 8 } }
guess = { a = 0.5, b = 2, c = "x", d = 0.3 }

[parameters]
a = { low = 1e-3, high = 1, log = true }
b = { low = 0, high = 8, step = 2, integer = true }
c = { choices = ["x", 1, 2.5, false] }
d = { low = 0, high = 1, step = 0.1 }
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("job") / "job.toml"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_job(path)

    return read


def test_a_sound_job(read):
    job = read(SOUND)
    assert job.settings.strategy == et.IPOP(inner=et.CMAES(size=8))
    assert (job.settings.budget, job.checkpoint.name) == (1000, "job.ckpt")
    assert json.dumps(job.optimizer.ask()[0].x) == '{"a": 0.5, "b": 2, "c": "x", "d": 0.3}'


SHAPED = """\
guess = { solver = "sgd", momentum = 0, widths = [3, 1], grid = [[0, 1], [1, 0.5]], offset = 1e4, \
jobs = [2, 0, 1], mix = [0.25, 0.75], sites = [1, 4], flags = [1, 0], batch = 64 }

[parameters]
solver = { choices = ["adam", "sgd"] }
beta = { low = 0.5, high = 1, when = { solver = "adam" } }
momentum = { low = 0, high = 1, log = true, smallest = 1e-3, when = { solver = ["sgd"] } }
widths = { length = [0, 3], each = { low = 1, high = 8, integer = true } }
grid = { length = 2, each = { length = 2, each = { low = 0, high = 1 } } }
offset = { around = 3, scale = 1, low = 0 }
jobs = { order = 3 }
mix = { shares = 2 }
sites = { subset = 5, size = 2 }
flags = { bits = 2 }
batch = { choices = [512, 8, 64] }
"""


def test_every_kind_of_parameter_is_written_as_its_guess_was(read):
    job = read(SHAPED)
    [first] = job.optimizer.ask()
    assert json.loads(json.dumps(first.x)) == job.settings.guess
    points = job.space.decode(job.space.domain.sample(30, Stream.from_seed(1)))
    assert {len(x["widths"]) for x in points} == {0, 1, 2, 3}
    for x in points:
        assert ("beta" in x, "momentum" in x) == (x["solver"] == "adam", x["solver"] == "sgd")
        assert job.space.decode(job.space.encode(x)[None])[0]["widths"] == x["widths"]
    assert "{8, 64, 512} in order" in job.space.fingerprint()


def test_whole_bounds_do_not_make_an_integer(read):
    job = read("[parameters]\na = { low = 0, high = 1 }")
    assert any(0 < candidate.x["a"] < 1 for candidate in job.optimizer.ask(5))


def test_the_order_of_parameters_means_nothing(read):
    lines = SOUND.splitlines()
    reordered = "\n".join(lines[:-4] + lines[:-5:-1])
    assert read(reordered).space.fingerprint() == read(SOUND).space.fingerprint()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed", "sede", "sede: unknown key"),
        ("seed = 3", "seed = true", "seed: should be a valid integer"),
        ("1e3", '"1,000"', "budget: should be a valid integer, got '1,000'"),
        ("seed = 3", "workers = 100000", "workers: should be less than or equal to 1024"),
        ("seed = 3", "timeout = nan", "timeout: should be a finite number"),
        ('["sim", "{a}"]', '"sim {a}"', "command: no shell reads it"),
        ('"{a}"', '"{e}"', r"command: \{e\} is not a parameter.*\{\{e\}\}"),
        ('"{a}"', "3", r"command\[1\]: should be a valid string"),
        ('"{a}"', r'"\u0000"', "NUL"),
        ("size = 8", "size = 1", "strategy.inner.size: should be greater"),
        ('"CMAES"', '"CMA"', "strategy.inner: unknown kind 'CMA': expected one of .*CMAES"),
        ('"CMAES",', '"GA", mutation.kind = "Inversion",', "strategy: Inversion cannot search"),
        ("low = 1e-3", "low = 0", "parameters.a: a log scale needs a lower bound above 0"),
        ("low = 1e-3", "low = 3", "parameters.a: no value lies in its range"),
        ("low = 1e-3", "min = 1e-3", "parameters.a.min: unknown key"),
        ("low = 1e-3,", "", "parameters.a: give both"),
        ("high = 8", "high = 8.5", "parameters.b: an integer's"),
        ('"x", 1,', '"x", "x",', "parameters.c: a choice is listed twice"),
        ('"x", 1,', '"x", [],', r"parameters.c.choices\[1\]: should be text"),
        ("{ choices", "{ log = true, choices", "parameters.c: `choices` cannot go with `log`"),
        ("\nd = {", '\n"d e" = {', "'d e' is not a name"),
        ("a = 0.5", "a = 5", "guess: a: 5 is not in"),
        ("a = 0.5", "e = 5", "guess: e is not a parameter"),
        ("a = 0.5,", "", "guess: a is missing"),
        ("seed = 3", "guesses = [{ a = 0.5 }]", r"guesses\[0\]: b is missing"),
        ("seed = 3", "objectives = 2", "strategy: .*CMAES"),
        ("seed = 3", 'objectives = ["a", "b"]', "objectives: should be a count, or such as"),
        ("seed = 3", 'objectives = { a = "min", b = "up" }', 'objectives: b must be "min" or'),
        ("seed = 3", "objectives = 2\ntarget = 0", "`objectives` cannot go with `target`"),
        ("step = 0.1", 'when = { c = "y" }', "d is never in use: c is in"),
        ("step = 0.1", 'when = { c = ["x", "y"] }', "d waits for 'y', which c never is"),
        ("step = 0.1", "when = { a = 1 }", "d depends on a, which is not a parameter with"),
        ("step = 0.1", "smallest = 0.01", "parameters.d: `smallest` needs `log = true`"),
        ("step = 0.1", "around = 0.5", "parameters.d: `around` needs a `scale`"),
        ("low = 0, high = 1, step = 0.1", "subset = 3, size = 4", "parameters.d: size must be"),
        ("low = 0, high = 1, step = 0.1", "each = { bits = 2 }", "parameters.d: give `length`"),
        (
            "low = 0, high = 1, step = 0.1",
            "length = 9999, each = { length = 9999, each = { bits = 9999 } }",
            "parameters.d.each: a list has 1 to 10,000 values",
        ),
        (
            "step = 0.1 }",
            "step = 0.1 }\nworkers = 4",
            r"parameters.workers: .*above \[parameters\]",
        ),
    ],
)
def test_a_mistake_is_named_by_its_key(read, old, new, message):
    with pytest.raises(UsageError, match=message):
        read(SOUND.replace(old, new, 1))


def works_or_is_refused(read, content):
    try:
        job = read(content)
    except UsageError as error:
        assert str(error).startswith("/")  # noqa: PT017 - it names the file
        assert len(str(error)) < 10_000  # noqa: PT017
    else:
        batch = job.optimizer.ask(2)
        assert batch
        json.dumps([candidate.x for candidate in batch], allow_nan=False)
        width = len(job.settings.objectives.names) if job.settings.objectives else 1
        job.optimizer.tell(batch, [[index] * width for index in range(len(batch))])


SCALARS = (
    st.sampled_from([0, 1, 2, 3, -1, 0.5, 1e-320, 1e308, -1e308, 2**63, 10**400, True, "a", "{a}"])
    | st.floats()
    | st.text(max_size=4)
)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3), max_leaves=4)


def tables(keys, values):
    return st.dictionaries(st.sampled_from(sorted(keys)), values, max_size=3)


BOUNDED = st.fixed_dictionaries(
    {"low": SCALARS, "high": SCALARS},
    optional={"log": st.booleans(), "integer": st.booleans(), "step": SCALARS},
)
PARAMETERS = BOUNDED | st.just({"low": 0, "high": 1}) | tables(Parameter.model_fields, VALUES)
EXPORTED = [getattr(et, name) for name in et.__all__]
KINDS = [c for c in EXPORTED if isinstance(c, type) and issubclass(c, et.Strategy)]


@st.composite
def strategies(draw):
    kind = draw(st.sampled_from(KINDS))
    table = {"kind": kind.kind} | draw(tables(kind.model_fields, SCALARS) | st.just({}))
    return table | {"inner": draw(strategies())} if "inner" in kind.model_fields else table


JOBS = st.builds(
    lambda sound, noise: sound | noise,
    st.fixed_dictionaries(
        {"parameters": st.dictionaries(st.sampled_from("ab"), PARAMETERS, min_size=1)},
        optional={"strategy": strategies(), "guess": tables("ab", SCALARS)},
    ),
    st.just({}) | tables(Settings.model_fields, VALUES),
)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(JOBS)
def test_any_settings_work_or_are_refused(read, job):
    works_or_is_refused(read, "\n".join(f"{key} = {toml(value)}" for key, value in job.items()))


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.integers(0, len(SOUND)), st.integers(0, 20), st.binary(max_size=3))
def test_a_damaged_file_works_or_is_refused(read, start, length, inserted):
    works_or_is_refused(read, SOUND.encode()[:start] + inserted + SOUND.encode()[start + length :])
