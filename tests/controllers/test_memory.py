import numpy as np
from evotell.controllers.memory import Memory

import evotell as et
from evotell.authoring import Proposal, Scores


class Note:
    def tell(self, rows, scores):
        self.values = scores.values.tolist()


def evaluated(memory, points):
    """The points that a proposal costs. Each one's value is its coordinate."""
    note = Note()
    memory.submit(Proposal(np.array(points)[:, None], note))
    wanted = [row.item() for row in memory.wanted]
    memory.resolve(Scores.of(np.array(wanted)))
    assert note.values == points
    return wanted


def test_it_answers_in_the_order_asked_and_forgets_the_oldest_points():
    memory = Memory(et.Box(low=0, high=1, dim=1).domain, capacity=2)
    assert evaluated(memory, [0.1, 0.2, 0.1]) == [0.1, 0.2]
    assert evaluated(memory, [0.3, 0.2, 0.4]) == [0.3, 0.4]
    assert evaluated(memory, [0.1]) == []
    assert evaluated(memory, [0.5]) == [0.5]
    assert evaluated(memory, [0.1, 0.4]) == [0.1]


def test_a_failure_is_tried_again():
    memory, note = Memory.of(et.Box(low=0, high=1, dim=1).domain, remember=True), Note()
    memory.submit(Proposal(np.array([[0.1], [0.2]]), note))
    memory.resolve(Scores.of(np.array([np.nan, 0.2])))
    assert evaluated(memory, [0.1, 0.2]) == [0.1]
