import numpy as np

import evotell as et
from evotell.authoring import Proposal, Score, Scores
from evotell.controllers.pool import Pool
from evotell.core.recall import Recall, digest, digests

LINE = et.Box(low=0, high=1, dim=1).domain


class Note:
    def tell(self, rows, scores, details=None):
        self.values = scores.values.tolist()


def evaluated(pool, points):
    """The points that a proposal costs. Each one's value is its coordinate."""
    note = Note()
    pool.submit(Proposal(np.array(points)[:, None], note))
    wanted = pool.rows().ravel().tolist()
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


def test_many_at_a_time_leave_the_memory_as_one_at_a_time_does():
    rng, singly, together = np.random.default_rng(0), Recall(), Recall()
    for _ in range(12):
        keys = digests(rng.integers(0, 120_000, (9000, 1)).repeat(5, axis=1))
        assert together.get_each(keys) == [singly.get(key) for key in keys]
        scores = Scores.of(rng.random(len(keys)))
        together.put_each(keys, scores)
        for at, key in enumerate(keys):
            singly.put(key, scores.at(at))
    assert (together.newer, together.older) == (singly.newer, singly.older)
    assert digests(rows := rng.random((3, 5))) == [digest(row) for row in rows]
