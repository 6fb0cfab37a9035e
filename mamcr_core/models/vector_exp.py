"""An exponential for compiled loops. The C library's cannot become vector instructions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

LARGEST_LOGIT = 80.0
IN_ORDER = {"contract", "nsz"}  # liberties with rounding that leave a formula's steps as they are
_TYPES: dict[int, Any] = {32: (np.float32, np.int32), 64: (np.float64, np.int64)}
_INLINED: Any = {"fastmath": IN_ORDER, "forceinline": True, "_nrt": False, "error_model": "numpy"}


def exp(x: Any) -> Any:
    """Gives e^x to the precision of x, which is first held within `LARGEST_LOGIT` of 0.

    It writes x as k ln 2 + r, takes e^r from its Taylor series, and makes 2^k from the bits of its exponent.
    """
    raise TypeError("Only compiled code can call this.")


@overload(exp, jit_options=_INLINED, strict=False)
def _exp_for(x: Any) -> Callable[[Any], Any]:
    number, word = _TYPES[x.bitwidth]
    bias, places = 1 - np.finfo(number).minexp, np.finfo(number).nmant
    series = tuple(number(1 / math.factorial(power)) for power in range(6 if x.bitwidth == 32 else 12, -1, -1))
    most, log_2, per_log_2 = number(LARGEST_LOGIT), number(math.log(2)), number(1 / math.log(2))

    def as_a_power_of_two_times_a_series(x: Any) -> Any:
        x = most if x > most else x
        x = -most if x < -most else x
        doublings = np.rint(x * per_log_2)
        rest, total = x - doublings * log_2, series[0]
        for term in series[1:]:
            total = total * rest + term
        return total * word((np.int32(doublings) + bias) << places).view(number)

    return as_a_power_of_two_times_a_series
