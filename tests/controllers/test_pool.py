import numpy as np

import evotell as et
from evotell.authoring import Proposal, Score, Scores
from evotell.controllers.pool import Pool
from evotell.core.recall import Recall

LINE = et.Box(low=0, high=1, dim=1).domain


class Note:
    def tell(self, rows, scores, details=None):
        self.values = scores.values.tolist()


def evaluated(pool, points):
    """The points that a proposal costs. Each one's value is its coordinate."""
    note = Note()
    pool.submit(Proposal(np.array(points)[:, None], note))
    wanted = [row.item() for row in pool.wanted]
    pool.resolve(Scores.of(np.array(wanted)))
    assert note.values == points
    return wanted


def test_it_answers_in_the_order_asked_and_evaluates_each_point_once():
    pool = Pool(LINE, Recall())
    assert evaluated(pool, [0.1, 0.2, 0.1]) == [0.1, 0.2]
    assert evaluated(pool, [0.3, 0.2, 0.4]) == [0.3, 0.4]
    assert evaluated(pool, [0.1]) == []


def test_without_a_memory_every_point_is_evaluated():
    assert evaluated(Pool(LINE, None), [0.1, 0.2, 0.1]) == [0.1, 0.2, 0.1]


def test_a_failure_is_tried_again():
    pool = Pool(LINE, Recall())
    pool.submit(Proposal(np.array([[0.1], [0.2]]), Note()))
    pool.resolve(Scores.of(np.array([np.nan, 0.2])))
    assert evaluated(pool, [0.1, 0.2]) == [0.1]


def test_the_memory_is_bounded_and_keeps_what_is_used():
    recall = Recall()
    for number in range(200_000):
        recall.put(b"%d" % number, Score(0, number))
        assert recall.get(b"0") == Score(0, 0)
    assert len(recall) <= 2**16
    assert recall.get(b"1") is None
