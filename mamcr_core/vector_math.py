"""An exponential and a logarithm for compiled loops. The C library's cannot become vector instructions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

LARGEST_LOGIT = 80.0
IN_ORDER = {"contract", "nsz"}  # liberties with rounding that leave a formula's steps as they are
_INLINED: Any = {"fastmath": IN_ORDER, "forceinline": True, "_nrt": False, "error_model": "numpy"}


def exp(x: Any) -> Any:
    """To the precision of its argument, which is first held within `LARGEST_LOGIT` of 0."""
    raise TypeError("Only compiled code can call this.")


def log(x: Any) -> Any:
    """Of a positive number, to its precision."""
    raise TypeError("Only compiled code can call this.")


def _layout(x: Any) -> tuple[Any, Any, int, int]:
    """Its type, the whole numbers of that width, the bias of its exponent, and the bits below that."""
    number, word = (np.float32, np.int32) if x.bitwidth == 32 else (np.float64, np.int64)
    return number, word, 1 - np.finfo(number).minexp, np.finfo(number).nmant


@overload(exp, jit_options=_INLINED, strict=False)
def _exp_for(x: Any) -> Callable[[Any], Any]:
    number, word, bias, places = _layout(x)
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


@overload(log, jit_options=_INLINED, strict=False)
def _log_for(x: Any) -> Callable[[Any], Any]:
    number, word, _, places = _layout(x)
    series = tuple(number(2 / power) for power in range(9 if x.bitwidth == 32 else 19, 0, -2))
    one, log_2, root_of_a_half = number(1), number(math.log(2)), number(0.5**0.5).view(word)

    def as_doublings_and_a_series(x: Any) -> Any:
        bits = number(x).view(word)
        doublings = np.int32(word(bits - root_of_a_half) >> places)
        near_one = word(bits - (word(doublings) << places)).view(number)
        ratio, total = (near_one - one) / (near_one + one), series[0]
        for term in series[1:]:
            total = total * (ratio * ratio) + term
        return number(doublings) * log_2 + ratio * total + (x - x)  # the last keeps what is not a number so

    return as_doublings_and_a_series
