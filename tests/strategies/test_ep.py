import numpy as np
import pytest

import evotell as et
from evotell.strategies.ep import EP


@pytest.mark.parametrize("per_variable", [False, True])
def test_each_member_makes_one_mutant_and_the_better_half_survives(per_variable):
    strategy = EP(size=4, step_size=1e-6, per_variable=per_variable)
    known = [([place, place], 10.0 * place) for place in range(4)]
    opt = et.Optimizer(et.Box(low=-1, high=4, dim=2), strategy, seed=1, known=known)
    batch = opt.ask()
    assert batch.x[:, 0] == pytest.approx([0, 1, 2, 3], abs=0.01)
    opt.tell(batch, [15, np.nan, 99, 5])
    assert opt.ask().x[:, 0] == pytest.approx([0, 3, 1, 0], abs=0.01)
