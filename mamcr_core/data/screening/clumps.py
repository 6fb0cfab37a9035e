"""Rows that nearly copy each other: they lie far nearer to each other than to the rest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mamcr_core.data.limits import FEWEST_UNITS
from mamcr_core.data.screening.copies import row_hashes
from mamcr_core.data.screening.variance import glance
from mamcr_core.facts.thresholds import LARGEST_UNIT, NEAR_COPY_DISTANCE, ORDINARY_NEIGHBOUR

ROWS_ASKED = 500  # for their neighbours, in the first look
AXES = 12  # a tree of more dimensions searches no faster than comparing all rows
LINKS = 6  # from a row to its near-copies. The others are reached through those
CELLS_AT_ONCE = 2_000_000


class Neighbours:
    """The table's distinct rows as points. A number counts by its rank, and a label by a random point of its own."""

    def __init__(self, columns: Sequence[np.ndarray], is_category: Sequence[bool]) -> None:
        _, self.rows, self.point_of = np.unique(
            pd.factorize(row_hashes(columns))[0], return_index=True, return_inverse=True
        )
        parts = [_coordinates(each[self.rows], is_label=kind) for each, kind in zip(columns, is_category, strict=True)]
        points = np.hstack(parts).astype(np.float32)
        self.points = points - points.mean(0)
        # Coarse columns put rows near each other by chance too, as they still do when each is shuffled.
        rng = np.random.default_rng(0)
        shuffled = np.hstack([rng.permutation(each) for each in parts]).astype(np.float32)
        self.by_chance = np.median(_nearest(shuffled[: ROWS_ASKED // 5], shuffled, (1,))[1])

    def pairs(self) -> np.ndarray:
        """Takes a first look. It gives (3, found): some rows, a near-copy of each, and an ordinary neighbour."""
        asked, far = glance(len(self.points), ROWS_ASKED), max(self._scales)
        places, distances = _nearest(self.points[asked], self.points, (1, far))
        is_near = distances[:, 0] < np.minimum(NEAR_COPY_DISTANCE * distances[:, 1], self.by_chance)
        return self.rows[np.vstack([asked, places.T])[:, is_near]]

    def clumps(self) -> np.ndarray | None:
        """Gives each row a number that its near-copies share, or None where the links make no separate clumps."""
        from scipy.sparse import coo_array, csgraph  # they are slow to import, and most tables have no clumps
        from scipy.spatial import KDTree

        points, count = self.points, len(self.points)
        some = points[glance(count)]
        flat = points @ np.linalg.eigh(some.T @ some)[1][:, -AXES:]
        others = KDTree(flat).query(flat, range(2, min(LINKS + 2, count + 1)), eps=1)[1]
        distances = np.column_stack([np.linalg.norm(points - points[each], axis=1) for each in others.T])
        for far in sorted(self._scales, reverse=True):
            # The far-th neighbour among all points is about as far as the fifteenth among a part of them.
            part = points[glance(count, min(count * ORDINARY_NEIGHBOUR // far, 10 * ROWS_ASKED))]
            reach = _nearest(points, part, (max(far * len(part) // count, 1),))[1]
            rows, links = np.nonzero(distances < np.minimum(NEAR_COPY_DISTANCE * reach, self.by_chance))
            graph = coo_array((np.ones(len(rows)), (rows, others[rows, links])), (count, count))
            clumps = pd.factorize(csgraph.connected_components(graph, directed=False)[1][self.point_of])[0]
            sizes = np.bincount(clumps)
            if FEWEST_UNITS <= len(sizes) < count and sizes.max() <= LARGEST_UNIT * len(clumps):
                return clumps
        return None

    @property
    def _scales(self) -> set[int]:
        """Says which neighbour is an ordinary one: the fifteenth or, for clumps larger than that, one far beyond."""
        count = len(self.points)
        return {
            min(ORDINARY_NEIGHBOUR, count - 1),
            min(max(count // (2 * FEWEST_UNITS), ORDINARY_NEIGHBOUR), count - 1),
        }


def _coordinates(values: np.ndarray, *, is_label: bool) -> np.ndarray:
    """Places one column's values as (rows, 1 or 2), within a range of 1. A blank number lies in the middle."""
    if is_label:
        codes = pd.factorize(values)[0]
        return (
            np.random.default_rng(0).random((codes.max() + 1, 2))[codes] / 2**0.5
            if codes.max() > 1
            else codes[:, None] / 2
        )
    return pd.Series(values).rank(pct=True).fillna(0.5).to_numpy()[:, None]


def _nearest(points: np.ndarray, among: np.ndarray, ranks: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Gives the positions and the distances of each point's neighbours of these ranks, where 0 is the nearest."""
    lengths, places = (among**2).sum(1), []
    for part in np.array_split(points, 1 + len(points) * len(among) // CELLS_AT_ONCE):
        places.append(np.argpartition(lengths - 2 * part @ among.T, ranks)[:, ranks])
    found = np.vstack(places)
    return found, np.column_stack([np.linalg.norm(points - among[each], axis=1) for each in found.T])
