import math

import pytest

from evotell.cli.output import CommandError, OutputError, answer, complaint
from evotell.driver.inputs.mistakes import describe, is_mistake
from evotell.driver.inputs.outcome import parse


@pytest.mark.parametrize(
    "printed",
    [
        *("0.12", "+.12", "1.2D-01", "0.1200E+00", "12e-2", "[1] 0.12", '[1] "0.12"', "[[0.12]]"),
        *("loss = 0.12", "Final error: 1.2d-1", "chi2=0.12", '[1] "loss: 0.12"', "f(x) = 0.12"),
        *("np.float64(0.12)", "array([0.12])", "tensor(0.1200, grad_fn=<Sum>)"),
        *('{"value": 0.12, "seconds": 3}', "{'value': 0.12}", '{"value":[0.12]}'),
        *("steps = 40\nloss = 0.12", "drag = 0.5\ndrag = 0.12"),
    ],
)
def test_the_usual_ways_to_print_a_value_are_read(printed):
    assert parse(answer(printed.splitlines())) == (0.12, 0, None, None)


def test_fortrans_long_exponents_and_negative_infinity_are_read():
    assert answer(["-0.1200-100"]) == -0.12e-100
    assert answer(["[1] -Inf"]) == -math.inf


@pytest.mark.parametrize("line", ["NaN", "[1] NA", "********", "-nan(ind)", '{"value": null}'])
def test_a_missing_value_is_nan(line):
    assert math.isnan(parse(answer([line]))[0])


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("0,12", "a comma is ambiguous"),
        ("loss: 1,234", "a comma is ambiguous"),
        ("[1] 0.12 0.5", "several numbers"),
        ("loss=0.12 time=3", "several numbers"),
        ("0.12\nElapsed time: 3.5", "`elapsed time` may not be the value"),
        ("drag = 0.12\nlift = 3", "`lift` may not be the value"),
        ("None", "no number"),
        ('{"loss": 0.12}', 'no "value"'),
        ('{"value": true}', '"value" is not a number'),
        ('{"value": 1, "Violations": 2}', '"Violations" would be ignored'),
        ('{"value": 1', "not valid JSON"),
    ],
)
def test_an_ambiguous_line_is_a_mistake_that_names_its_cause(printed, cause):
    with pytest.raises(OutputError, match=cause) as caught:
        answer(printed.splitlines())
    assert is_mistake(describe(caught.value))


def test_a_report_of_divergence_is_an_ordinary_failure():
    with pytest.raises(CommandError, match="diverged at step 12") as caught:
        answer(["solver diverged at step 12"])
    assert not is_mistake(describe(caught.value))


def test_the_complaint_is_the_error_and_not_what_follows_it():
    lines = ["Error: object 'a' not found", "Execution halted"]
    assert complaint(lines) == lines[:1]
