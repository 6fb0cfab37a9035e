"""A coalition plan in tiles that compiled loops can take."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from mamcr_core.models.fitted import Coalitions

TILE_SIDE = 64  # the bits of a machine word
TILE_COALITIONS = 32  # few enough for a tile's scores to stay in the processor's cache


class Tile(NamedTuple):
    """A part of a coalition plan, in the model's own columns."""

    rows: np.ndarray  # (columns, rows)
    background_rows: np.ndarray  # (columns, background rows)
    weights: np.ndarray  # (background rows,), in the precision that is wanted of the result
    keeps: np.ndarray  # bool (coalitions, columns): True where the row keeps its own value


def by_tiles(
    plan: Coalitions,
    explained: np.ndarray,
    background: np.ndarray,
    owners: np.ndarray,
    predict: Callable[[Tile], np.ndarray],
    sampled_dtype: type[np.floating],
    most_coalitions: int = TILE_COALITIONS,
) -> np.ndarray:
    """Predicts a coalition plan tile by tile, and gives (outputs, blocks, coalitions, rows a block).

    `explained` and `background` are the plan's rows as (columns, rows), and `owners` gives each column's feature.
    `predict` gives the weighted sum of the predictions over a tile's background, as (outputs, coalitions, rows).
    """
    weights = plan.background_weights.astype(np.float64 if plan.exact else sampled_dtype)
    means = np.empty(0)
    for block, (rows, background_rows, masks) in enumerate(
        zip(plan.rows, plan.background_rows, plan.masks, strict=True)
    ):
        own = [(part, explained.take(rows[part], 1)) for part in _parts(len(rows), TILE_SIDE)]
        lent = [
            (background.take(background_rows[part], 1), weights[part])
            for part in _parts(len(background_rows), TILE_SIDE)
        ]
        keeps = [(part, masks[part].take(owners, axis=1)) for part in _parts(len(masks), most_coalitions)]
        for (row_part, values), (mask_part, kept) in product(own, keeps):
            sums = np.sum(
                [predict(Tile(values, *some_background, kept)) for some_background in lent], axis=0, dtype=float
            )
            if not means.size:
                means = np.empty((len(sums), *plan.masks.shape[:2], plan.rows.shape[1]))
            means[:, block, mask_part, row_part] = sums
    return means


def _parts(length: int, most: int) -> list[slice]:
    return [slice(start, start + most) for start in range(0, length, most)]
