"""Machine words as sets of rows, for the compiled loops."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from mamcr_core.jit import helper

WORD = 64
ONE = np.uint64(1)


def _popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


popcount: Any = intrinsic(_popcount)  # the processor's own count of set bits; only compiled code can call it


@helper()
def lowest_bit(word: np.uint64) -> int:
    """Gives the position of the lowest bit that is set."""
    return popcount(~word & (word - ONE))


@helper()
def first_bits(count: int) -> np.uint64:
    """Gives a word whose lowest `count` bits are set. The count must be positive."""
    return ~np.uint64(0) >> np.uint64(max(WORD - count, 0))
