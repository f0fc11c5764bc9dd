"""Subtree crossover, on all pairs of parents at once."""

import numpy as np

from evotell.core.arrays import Floats, Ints, Mask, Rows
from evotell.spaces.trees.grammar import Grammar

_BRANCH_WEIGHT = 4  # against a leaf's 1: most nodes are leaves, and trading those does little


def subtree_sizes(rows: Rows, grammar: Grammar) -> Ints:
    """The number of nodes in the subtree at each place, or 0 in the padding."""
    nodes = rows > 0
    # Each node fills one open slot and opens one for each argument. Its subtree ends at the next
    # place where one slot fewer is open, which a search by (open slots, place) finds.
    slots = np.concatenate([[0], (grammar.arities[rows[nodes]] - 1).cumsum()])
    keys = slots * len(slots) + np.arange(len(slots))
    ordered, below = np.sort(keys), keys[:-1] - len(slots)
    sizes = np.zeros(rows.shape, np.int64)
    sizes[nodes] = ordered[ordered.searchsorted(below)] - below
    return sizes


def graft(hosts: Rows, donors: Rows, grammar: Grammar, uniforms: Floats) -> Rows:
    """Each host with a subtree replaced by one of its donor's that has that type, and fits.

    It takes two uniform numbers a pair. A host stays as it is if its donor has no such subtree.
    """
    each = np.arange(len(hosts))
    host_sizes, donor_sizes = subtree_sizes(hosts, grammar), subtree_sizes(donors, grammar)
    cut = _choose(hosts > 0, host_sizes, uniforms[:, 0])
    removed = host_sizes[each, cut]
    room = grammar.max_size - host_sizes[:, 0] + removed
    fits = grammar.types[donors] == grammar.types[hosts[each, cut], None]
    fits &= donor_sizes <= room[:, None]
    source = _choose(fits, donor_sizes, uniforms[:, 1])
    added, removed = np.where(fits[each, source], [donor_sizes[each, source], removed], 0)

    # Each place of a child is read from its donor, its host, or one more place of padding.
    width = grammar.max_size
    parents = np.concatenate([donors, hosts, np.zeros_like(hosts[:, :1])], axis=1)
    beyond = np.arange(width) - cut[:, None]
    in_host = width + np.arange(width) + (beyond >= 0) * (removed - added)[:, None]
    in_graft = (beyond >= 0) & (beyond < added[:, None])
    places = np.where(in_graft, source[:, None] + beyond, np.minimum(in_host, 2 * width))
    return np.take_along_axis(parents, places, axis=1)


def _choose(allowed: Mask, sizes: Ints, uniforms: Floats) -> Ints:
    """An allowed place in each row, or 0 if there is none."""
    weights = (allowed * np.where(sizes > 1, _BRANCH_WEIGHT, 1)).cumsum(axis=1)
    places: Ints = (weights > uniforms[:, None] * weights[:, -1:]).argmax(axis=1)
    return places
