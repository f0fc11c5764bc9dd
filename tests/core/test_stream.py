import numpy as np
import pytest
from scipy import stats

from evotell.core.stream import Stream


def test_a_draw_does_not_depend_on_the_sizes_of_those_before():
    one, other = Stream.from_seed(1), Stream.from_seed(1)
    one.uniform(1)
    other.normal(1000)
    assert (one.uniform(5) == other.uniform(5)).all()


def test_the_first_numbers_of_neighbouring_streams_are_uniform_and_unrelated():
    firsts = np.array([Stream.from_seed(0).child(i).uniform(1).item() for i in range(5000)])
    assert stats.kstest(firsts, "uniform").pvalue > 0.01
    assert stats.pearsonr(firsts[1:], firsts[:-1]).pvalue > 0.01


@pytest.mark.parametrize("shape", [(30, 3), (10_000, 7)])
def test_normal_numbers_are_normal(shape):
    numbers = Stream.from_seed(1).normal(shape)
    assert numbers.shape == shape
    assert stats.kstest(numbers.ravel(), "norm").pvalue > 0.01


def test_spawned_seeds_differ_and_an_int_is_its_seed_sequence():
    seeds = [7, np.random.SeedSequence(7), *np.random.SeedSequence(7).spawn(2)]
    firsts = [Stream.from_seed(seed).uniform(1).item() for seed in seeds]
    assert firsts[0] == firsts[1]
    assert len(set(firsts)) == 3


@pytest.mark.parametrize("seed", [None, -1, 1.5, "1", True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises((TypeError, ValueError), match="seed must"):
        Stream.from_seed(seed)
