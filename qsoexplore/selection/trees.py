"""scikit-learn's exact decision tree, grown from features that are sorted once and not at every node.

Yang et al.'s protocol grows millions of trees on one table, and sorting is most of scikit-learn's time.
A split minimises the weighted squared error, which for a target of 0 or 1 is the Gini criterion.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from qsoexplore.lightcurve import Array

# A tree is a (nodes, 6) array with the root first. LEFT is 0 at a leaf; the right child follows the left.
FEATURE, THRESHOLD, LEFT, WEIGHT, VALUE, GAIN = range(6)

Order = NDArray[np.uint32]

_TINY = np.finfo(float).eps


def sort_columns(columns: Array) -> Order:
    """The objects in order of each feature, for (features, objects) `columns`."""
    # The default sort orders ties differently on each kind of processor, and the trees would follow.
    return np.argsort(columns, axis=1, kind="stable").astype(np.uint32)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def grow(
    columns: Array,
    ranked: Order,
    target: Array,
    weight: Array,
    offered: int,
    limits: tuple[int, int, int],
    rng: np.random.Generator,
) -> Array:
    """A tree on the objects of positive weight, each split the best among `offered` random features.

    `limits` is scikit-learn's (max_depth, min_samples_split, min_samples_leaf).
    """
    max_depth, min_split, min_leaf = limits
    order = ranked.copy()
    spare = np.empty(len(target), np.uint32)
    left = weight > 0
    count = _partition(order, 0, len(target), left, spare)
    moment = weight * target
    features = np.arange(len(columns))
    tree = np.zeros((min(2 * count, 2 ** (min(max_depth, 40) + 1)), 6))
    spans = [(0, count, 0)]  # of each node: where its objects lie in `order`, and its depth
    node = -1
    while (node := node + 1) < len(spans):
        start, end, depth = spans[node]
        total = mean = square = 0.0
        for i in order[0, start:end]:
            total += weight[i]
            mean += moment[i]
            square += moment[i] * target[i]
        mean /= total
        tree[node, WEIGHT], tree[node, VALUE] = total, mean
        if depth == max_depth or end - start < min_split or square / total - mean**2 <= _TINY:
            continue
        best, chosen, cut, tried = -1.0, 0, 0, 0
        for place in range(len(features)):
            swap = place + int(rng.random() * (len(features) - place))
            features[place], features[swap] = features[swap], features[place]
            values, members = columns[features[place]], order[features[place], start:end]
            if values[members[0]] < values[members[-1]]:
                gain, size = _best_cut(values, members, weight, moment, total, mean, min_leaf)
                if gain > best:
                    best, chosen, cut = gain, features[place], start + size
                if (tried := tried + 1) == offered:
                    break
        if best < 0:
            continue
        below, above = columns[chosen, order[chosen, cut - 1]], columns[chosen, order[chosen, cut]]
        middle = below / 2 + above / 2
        tree[node, FEATURE], tree[node, THRESHOLD] = chosen, middle if middle < above else below
        tree[node, LEFT], tree[node, GAIN] = len(spans), best
        for place in range(start, end):
            left[order[chosen, place]] = place < cut
        _partition(order[:1] if depth + 1 == max_depth else order, start, end, left, spare)
        spans.append((start, cut, depth + 1))
        spans.append((cut, end, depth + 1))
    return tree[: len(spans)].copy()


@numba.njit(cache=True, nogil=True)
def leaves(tree: Array, columns: Array) -> NDArray[np.int64]:
    """The node at which each object ends."""
    found = np.empty(columns.shape[1], np.int64)
    for i in range(len(found)):
        node = 0
        while tree[node, LEFT]:
            node = int(tree[node, LEFT]) + (columns[int(tree[node, FEATURE]), i] > tree[node, THRESHOLD])
        found[i] = node
    return found


@numba.njit(cache=True, error_model="numpy")
def _best_cut(
    values: Array, members: Order, weight: Array, moment: Array, total: float, mean: float, min_leaf: int
) -> tuple[float, int]:
    """The largest fall in squared error (−1 if no cut is allowed), and how many members then go left."""
    best, size = -1.0, 0
    left = excess = 0.0
    for place in range(len(members) - min_leaf):
        i = members[place]
        left += weight[i]
        excess += moment[i] - mean * weight[i]
        balance = left * (total - left)
        better = excess * excess > best * balance and balance > _TINY * total * total
        if better and place + 1 >= min_leaf and values[i] < values[members[place + 1]]:
            best, size = excess * excess / balance, place + 1
    return (best * total if size else -1.0), size


@numba.njit(cache=True)
def _partition(order: Order, start: int, end: int, left: NDArray[np.bool_], spare: Order) -> int:
    """Move the `left` objects to the front of each row's span, keeping their order, and count them."""
    kept = np.uint64(0)
    for row in range(len(order)):
        span = order[row, start:end]
        kept = moved = np.uint64(0)  # unsigned, and written to both places, so that the loop has no branch
        for i in span:
            span[kept] = spare[moved] = i
            kept += np.uint64(left[i])
            moved += np.uint64(not left[i])
        rest = span[kept:]
        for place in range(len(rest)):
            rest[place] = spare[place]
    return np.int64(kept)  # type: ignore[return-value]
