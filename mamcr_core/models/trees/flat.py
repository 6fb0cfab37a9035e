"""An ensemble of trees, laid out flat for the compiled loops."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Tree(NamedTuple):
    """One tree, as arrays with an entry for each node. The root comes first."""

    is_leaf: np.ndarray
    column: np.ndarray
    threshold: np.ndarray  # a value up to this goes left
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray  # (nodes, outputs)


class Trees(NamedTuple):
    """Many trees. The split nodes of all are numbered first, each before its children, and then the leaves."""

    roots: np.ndarray  # (trees,)
    column: np.ndarray  # (split nodes,)
    threshold: np.ndarray  # (split nodes,): a number, or for binned inputs a bit for each bin that goes left
    children: np.ndarray  # (split nodes, 2)
    values: np.ndarray  # (outputs, leaves): a prediction is the sum of the leaves reached


def pruned(tree: Tree, may_stay: np.ndarray) -> tuple[Tree, np.ndarray]:
    """Removes each split with a side that may not stay, and gives the new tree and its nodes' old numbers.

    The other side takes the split's place. Where neither may stay, the split becomes a leaf.
    """
    if may_stay.all():
        return tree, np.arange(len(may_stay))
    heir, is_leaf = np.arange(len(may_stay)), tree.is_leaf.copy()
    for node in np.flatnonzero(~tree.is_leaf)[::-1].tolist():  # children come after their parents
        staying = [child for child in (tree.left[node], tree.right[node]) if may_stay[child]]
        heir[node], is_leaf[node] = heir[staying[0]] if len(staying) == 1 else node, not staying
    nodes = [heir[0]]
    for node in nodes:
        if not is_leaf[node]:
            nodes += [heir[tree.left[node]], heir[tree.right[node]]]
    kept = np.sort(nodes)
    left, right = (np.searchsorted(kept, heir[side[kept]]) for side in (tree.left, tree.right))
    return Tree(is_leaf[kept], tree.column[kept], tree.threshold[kept], left, right, tree.values[kept]), kept


def flatten(trees: Sequence[Tree]) -> Trees:
    """Lays trees out as one `Trees`."""
    nodes = Tree(*(np.concatenate(arrays) for arrays in zip(*trees, strict=True)))
    sizes = np.array([len(tree.is_leaf) for tree in trees])
    starts = np.cumsum(sizes) - sizes
    is_leaf = nodes.is_leaf.astype(bool)
    is_split = ~is_leaf
    # Unsigned, so that the compiled loops need not allow for negative indices.
    number = (np.where(is_split, np.cumsum(is_split), is_split.sum() + np.cumsum(is_leaf)) - 1).astype(np.uint32)
    children = np.column_stack([nodes.left, nodes.right]) + np.repeat(starts, sizes)[:, None]
    return Trees(
        roots=number[starts],
        column=nodes.column[is_split].astype(np.uint32),
        threshold=nodes.threshold[is_split],
        children=number[children[is_split]],
        values=np.ascontiguousarray(nodes.values[is_leaf].T),
    )
