"""Machine words as sets of rows, for the compiled loops."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from mamcr_core.jit import njit

WORD = 64


def _popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


popcount: Any = intrinsic(_popcount)  # the processor's own count of set bits; only compiled code can call it


@njit()
def lowest_bit(word: np.uint64) -> int:
    return popcount(~word & (word - np.uint64(1)))


@njit()
def first_bits(count: int) -> np.uint64:
    return ~np.uint64(0) >> np.uint64(max(WORD - count, 0))
