"""Least squares, against scipy."""

import math
import pickle
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field
from scipy.optimize import curve_fit, least_squares

import evotell as et

T = np.linspace(0, 5, 30)
NOISE = np.random.default_rng(0).normal(0, 0.03, len(T))
BOX = et.Box(low=[0, 0.01, -2], high=[10, 10, 2])


def decay(t, height, rate, floor):
    return height * np.exp(-rate * t) + floor


DATA = decay(T, 2.5, 1.3, 0.4) + NOISE


def residuals(x):
    return decay(T, *x) - DATA


class Decay(BaseModel):
    height: Annotated[float, Field(ge=0, le=100)]
    rate: Annotated[float, Field(ge=1e-3, le=1e3), et.Log()]
    floor: Annotated[float, Field(ge=-2, le=2)]


@pytest.mark.parametrize("digits", [17, 6])
def test_errors_agree_with_curve_fit_on_linear_and_log_scales(digits):
    def printed(p):
        return [float(f"{y:.{digits}g}") for y in decay(T, **dict(p))] - DATA

    fit = et.fit(printed, et.Params(Decay), seed=1, budget=300)
    best, covariance = curve_fit(decay, T, DATA, [2, 1, 0])
    errors = np.sqrt(covariance.diagonal())
    assert list(dict(fit.x).values()) == pytest.approx(best, rel=1e-3)
    assert fit.uncertainty == pytest.approx(
        dict(zip(Decay.model_fields, errors, strict=True)), rel=5e-3
    )
    assert fit.covariance == pytest.approx(covariance, rel=0.02, abs=1e-6)
    assert fit.correlation["rate"]["floor"] == pytest.approx(
        covariance[1, 2] / errors[1:].prod(), abs=0.01
    )
    assert (fit.doubts, fit.residuals.tolist()) == ({}, printed(fit.x).tolist())


def test_it_agrees_on_the_global_fit_of_a_frequency():
    wave = lambda x: x[0] * np.sin(x[1] * T)  # noqa: E731
    data = wave([1, 11]) + NOISE
    fit = et.fit(lambda x: wave(x) - data, et.Box(low=0, high=[3, 15]), seed=1)
    assert (fit.reason, fit.doubts) == ("agreed", {})
    assert fit.x == pytest.approx(least_squares(lambda x: wave(x) - data, [1, 11]).x, rel=1e-6)


@pytest.mark.parametrize("loss", ["soft_l1", "huber", "cauchy", "arctan"])
def test_a_robust_loss_is_scipys(loss):
    spoilt = lambda x: residuals(x) + 3 * (np.arange(len(T)) % 9 == 4)  # noqa: E731
    fit = et.fit(spoilt, BOX, seed=1, budget=600, loss=loss, f_scale=0.1)
    theirs = least_squares(spoilt, [2.5, 1.3, 0.4], loss=loss, f_scale=0.1, ftol=1e-14)
    assert (fit.x, fit.f) == (pytest.approx(theirs.x, rel=1e-3), pytest.approx(2 * theirs.cost))
    assert fit.residuals.tolist() == spoilt(fit.x).tolist()


@pytest.mark.parametrize("digits", [17, 6])
def test_a_product_and_an_idle_parameter_are_undetermined(digits):
    def f(x):
        return [float(f"{y:.{digits}g}") for y in decay(T, x[0] * x[1], x[2], x[3])] - DATA

    fit = et.fit(f, et.Box(low=0.1, high=4, dim=5), seed=1, budget=500)
    errors = np.sqrt(curve_fit(decay, T, DATA)[1].diagonal())
    assert fit.doubts == dict.fromkeys(["x0", "x1", "x4"], "undetermined")
    assert list(fit.uncertainty.values()) == pytest.approx(
        [math.inf] * 2 + [*errors[1:], math.inf], rel=0.02
    )


@pytest.mark.parametrize(
    ("doubt", "low", "rules"),
    [("at a bound", 0.5, []), ("at a constraint", -2, [lambda x: 0.5 - x[2]])],
)
def test_a_parameter_that_is_held_has_no_number_and_the_rest_take_it_as_fixed(doubt, low, rules):
    fit = et.fit(residuals, et.Box(low=[0, 0, low], high=5), seed=1, budget=400, constraints=rules)
    errors = np.sqrt(curve_fit(lambda t, a, b: decay(t, a, b, 0.5), T, DATA)[1].diagonal())
    assert fit.doubts == {"x2": doubt}
    assert list(fit.uncertainty.values()) == pytest.approx(
        [*errors, math.nan], rel=0.01, nan_ok=True
    )


def test_a_model_that_misses_a_pattern_still_gets_its_errors_within_a_small_budget():
    data = DATA + 0.5 * np.sin(3 * T)
    fit = et.fit(lambda x: decay(T, *x) - data, BOX, seed=1, budget=200)
    errors = np.sqrt(curve_fit(decay, T, data, fit.x)[1].diagonal())
    assert list(fit.uncertainty.values()) == pytest.approx(errors, rel=0.01)


def test_a_run_that_is_cut_short_gives_no_errors():
    fit = et.fit(residuals, BOX, seed=1, budget=6)
    assert set(fit.doubts.values()) == {"not measured"}


def test_it_copes_with_choices_integers_and_nan():
    class Law(BaseModel):
        shape: Literal["sin", "tanh", "arctan"]
        power: Annotated[int, Field(ge=1, le=4)]
        size: Annotated[float, Field(ge=0, le=5)]
        rate: Annotated[float, Field(ge=0, le=2)]

    def model(shape, power, size, rate):
        return size * getattr(np, shape)(rate * T) ** power if size + rate < 4 else T * math.nan

    data = model("tanh", 3, 2, 0.7) + NOISE / 10
    fit = et.fit(lambda p: model(**dict(p)) - data, et.Params(Law), seed=1, budget=1000)
    assert (fit.x.shape, fit.x.power, fit.x.rate) == ("tanh", 3, pytest.approx(0.7, rel=0.01))
    assert fit.doubts == dict.fromkeys(["shape", "power"], "not a real")
    assert fit.failures


def test_ask_and_tell_need_no_setting_and_resume_from_every_step():
    opt = et.Optimizer(BOX, seed=1, budget=120)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, residuals=[residuals(x) for x in batch.x])
        opt = pickle.loads(pickle.dumps(opt))
    errors = np.sqrt(curve_fit(decay, T, DATA)[1].diagonal())
    assert list(opt.fit().uncertainty.values()) == pytest.approx(errors, rel=1e-3)


def test_known_points_may_come_with_residuals_or_their_sum():
    x = np.array([2.5, 1.3, 0.4])
    fit = et.fit(residuals, BOX, seed=1, budget=1, known=[(x, residuals(x)), ([1, 1, 1], 9.0)])
    assert (fit.f, fit.residuals) == (pytest.approx(NOISE @ NOISE), pytest.approx(-NOISE))


def test_a_checkpoint_is_not_resumed_under_another_loss(tmp_path):
    et.fit(residuals, BOX, seed=1, budget=10, checkpoint=tmp_path / "run")
    with pytest.raises(et.CheckpointError, match="the loss linear"):
        et.fit(residuals, BOX, seed=1, budget=20, checkpoint=tmp_path / "run", loss="huber")
    assert et.fit(residuals, BOX, seed=1, budget=20, checkpoint=tmp_path / "run").evaluations == 20


def test_the_state_of_a_fit_with_100_000_residuals_does_not_grow():
    t = np.linspace(0, 5, 100_000)
    opt, sizes = et.Optimizer(et.Box(low=0, high=3, dim=2), seed=1, budget=150), []
    while not opt.done:
        for candidate in opt.ask():
            opt.tell(candidate, residuals=decay(t, *candidate.x, 0) - decay(t, 2, 1, 0))
        sizes.append(len(pickle.dumps(opt)) if opt.evaluations % 10 == 0 else 0)
    assert opt.fit().x == pytest.approx([2, 1])
    assert max(sizes) < 15 * t.nbytes


@pytest.mark.parametrize(
    ("setting", "cause"), [({"loss": "l1"}, "loss must be"), ({"f_scale": 0}, "f_scale")]
)
def test_a_bad_loss_is_refused(setting, cause):
    with pytest.raises(ValueError, match=cause):
        et.fit(residuals, BOX, seed=1, **setting)


def test_an_optimum_thousands_of_scales_from_the_centre_is_soon_found():
    def residuals(x):
        return x[0] * np.exp(-x[1] * T / T.max()) - 3000 * np.exp(-2 * T / T.max())

    fit = et.fit(residuals, et.Around([1, 1], scale=1), seed=1, budget=200, target=1e-4)
    assert fit.reason == "target"
