"""Shapley values of trees against a background, at a cost that adds their rows, not multiplies.

A walk keeps, for every row, a mask of the players whose splits it has failed on the way down.
A mixture of two rows reaches a leaf only if their masks share no bit, and it takes each player that
one fails from the other. That game has a closed form, which is solved once for each pair of masks.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

MOST_ON_PATH = 63  # the bits of a mask
TABLE_BITS = 16  # shorter masks are their own places in a table, and longer ones are hashed


class Nodes(NamedTuple):
    """The nodes of trees, end to end. Children are counted from their tree's root."""

    roots: np.ndarray
    feature: np.ndarray  # -1 at a leaf
    threshold: np.ndarray  # a number up to this goes left
    missing_left: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray
    spans: np.ndarray  # (nodes, 2): a split by category has this part of `members`
    members: np.ndarray  # by a category's code, whether it goes left


@njit(cache=True, nogil=True)
def tree_values(
    nodes: Nodes,
    roots: np.ndarray,
    columns: np.ndarray,
    owners: np.ndarray,
    shares: np.ndarray,
    gains: np.ndarray,
    values: np.ndarray,
) -> float:
    """Add to `values` (n, players), and return the background's mean; NaN if a path is too long.

    `columns` (features, n + m) holds the rows and then the background, which has `shares` (m).
    """
    count, total, base = len(values), columns.shape[1], 0.0
    # The nodes still to visit, the bits that their paths use, and their rows' masks.
    stack, used = np.empty_like(nodes.left), np.empty_like(nodes.left)
    masks = np.empty((32, total), np.int64)
    path = np.zeros(MOST_ON_PATH + 1, np.int64)  # the player of each bit
    table = np.full(2 ** max(TABLE_BITS, int(np.log2(total)) + 2), -1, np.int32)
    found, which = np.empty((2, total), np.int64), np.empty(total, np.uint32)
    mass, paid = np.empty(len(shares)), np.empty(count * MOST_ON_PATH)
    for root in roots:
        masks[0], stack[0], used[0], top = 0, root, 0, 0
        while top >= 0:
            node, bits = stack[top], used[top]
            feature = nodes.feature[node]
            if feature >= 0:
                path[bits] = owners[feature]
                bit = 0
                while path[bit] != owners[feature]:
                    bit += 1
                if bit == MOST_ON_PATH:
                    return np.nan
                if top + 1 == len(masks):
                    masks = np.concatenate((masks, masks))
                _split(nodes, node, columns[feature], 1 << bit, masks[top], masks[top + 1])
                stack[top], stack[top + 1] = root + nodes.right[node], root + nodes.left[node]
                used[top : top + 2] = max(bits, bit + 1)
                top += 1
                continue
            others = _distinct(masks[top, count:], bits, table, found[1], which)
            mass[: len(others)] = 0
            for row in range(len(shares)):
                mass[which[row]] += shares[row]
            for other in range(len(others)):
                mass[other] *= nodes.value[node]
                base += mass[other] if others[other] == 0 else 0
            own = _distinct(masks[top, :count], bits, table, found[0], which)
            payoffs = paid[: len(own) * bits].reshape(len(own), bits)
            _solve(own, others, mass, gains, payoffs)
            for row in range(count):
                for bit in range(bits):
                    values[row, np.uint32(path[bit])] += payoffs[which[row], bit]
            top -= 1
    return base


@njit(cache=True, nogil=True)
def _split(
    nodes: Nodes, node: int, column: np.ndarray, bit: int, right: np.ndarray, left: np.ndarray
) -> None:
    """The children's masks, from their parent's, which `right` holds."""
    threshold, missing_left = nodes.threshold[node], nodes.missing_left[node]
    members = nodes.members[nodes.spans[node, 0] : nodes.spans[node, 1]]
    for row in range(len(column)):
        x = column[row]
        if len(members):
            goes_left = members[int(x)] if -1 < x < len(members) else False
        else:
            goes_left = x <= threshold
        failed = bit if goes_left | (np.isnan(x) & missing_left) else 0
        left[row], right[row] = right[row] | (bit ^ failed), right[row] | failed


@njit(cache=True, nogil=True)
def _distinct(
    masks: np.ndarray, bits: int, table: np.ndarray, found: np.ndarray, which: np.ndarray
) -> np.ndarray:
    """The distinct masks; `which` gets each row's place among them. `table` is left empty."""
    size, last, used = 0, len(table) - 1, np.empty(len(masks), np.int64)
    for row in range(len(masks)):
        mask = place = masks[row]
        if bits > TABLE_BITS:
            place = ((mask ^ (mask >> 31)) * 0x2545F4914F6CDD1D >> 32) & last
            while table[place] >= 0 and found[table[place]] != mask:
                place = (place + 1) & last
        if table[np.uint32(place)] < 0:
            table[place], found[size], used[size] = size, mask, place
            size += 1
        which[row] = table[np.uint32(place)]
    for place in used[:size]:
        table[place] = -1
    return found[:size]


@njit(cache=True, nogil=True)
def _solve(
    own: np.ndarray, others: np.ndarray, mass: np.ndarray, gains: np.ndarray, payoffs: np.ndarray
) -> None:
    """If the row fails a players and the other b, each of the b gains `gains[a, b]`."""
    payoffs[:] = 0
    for row in range(len(own)):
        a, loss = _ones(own[row]), 0.0
        for other in range(len(others)):
            if not own[row] & others[other]:
                b = _ones(others[other])
                gain = gains[a, b] * mass[other]
                loss += gains[b, a] * mass[other]
                for bit in range(payoffs.shape[1]):
                    payoffs[row, bit] += gain * (others[other] >> bit & 1)
        for bit in range(payoffs.shape[1]):
            payoffs[row, bit] -= loss * (own[row] >> bit & 1)


@njit(cache=True, nogil=True)
def _ones(mask: int) -> int:
    count = 0
    while mask:
        mask, count = mask & (mask - 1), count + 1
    return count
