"""SciPy's BLAS and LAPACK for compiled code. numba's own `np.dot` takes seconds to compile, and makes an array a call.

Matrices are contiguous by rows, so Fortran sees each one transposed.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

from mamcr_core.jit import helper

AS_IT_IS, TRANSPOSED, UPPER = b"NTU"


def _routine(library: str, name: str) -> Any:
    """It takes its arguments as one tuple, and passes each by address."""
    binding.add_symbol(f"mamcr_{name}", get_cython_function_address(f"scipy.linalg.cython_{library}", name))

    def call(_: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
            addresses = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else cgutils.alloca_once_value(builder, value)
                for kind, value in zip(arguments, cgutils.unpack_tuple(builder, values[0]), strict=True)
            ]
            kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(addresses))
            routine = cgutils.get_or_insert_function(builder.module, kind, f"mamcr_{name}")
            builder.call(routine, [builder.bitcast(address, cgutils.voidptr_t) for address in addresses])

        return types.void(arguments), generate

    return intrinsic(call)


_sgemm, _sgemv, _ssyrk = (_routine("blas", name) for name in ("sgemm", "sgemv", "ssyrk"))
_dgemm, _dgemv = (_routine("blas", name) for name in ("dgemm", "dgemv"))
_dpotrf, _dpotri = (_routine("lapack", name) for name in ("dpotrf", "dpotri"))


@helper()
def write_product(lines: np.ndarray, count: int, matrix: np.ndarray, transposed: bool, out: np.ndarray) -> None:
    """`out[:count] = lines[:count] @ matrix`, or its transpose, in single precision."""
    (height, width), how, one, zero = matrix.shape, TRANSPOSED if transposed else AS_IT_IS, np.float32(1), np.float32(0)
    inner, outer = lines.shape[1], out.shape[1]
    if count == 1:  # the product of matrices would spend most of its time on copying this one
        _sgemv((how, width, height, one, matrix, width, lines, 1, zero, out, 1))
    else:
        _sgemm((how, AS_IT_IS, outer, count, inner, one, matrix, width, lines, inner, zero, out, outer))


@helper()
def write_block_product(lines: np.ndarray, count: int, first: int, square: np.ndarray, out: np.ndarray) -> None:
    """The same in double precision, for the part of each line that starts at `first`."""
    size, stride, part, out_part = len(square), lines.shape[1], lines[0, first:], out[0, first:]
    if count == 1:
        _dgemv((AS_IT_IS, size, size, 1.0, square, size, part, 1, 0.0, out_part, 1))
    else:
        _dgemm((AS_IT_IS, AS_IT_IS, size, count, size, 1.0, square, size, part, stride, 0.0, out_part, stride))


@helper()
def write_gram(lines: np.ndarray, count: int, size: int, out: np.ndarray) -> None:
    """The lower triangle of `part.T @ part`, where the part is `lines[:count, :size]`, flat and in single precision."""
    _ssyrk((UPPER, AS_IT_IS, size, count, np.float32(1), lines, lines.shape[1], np.float32(0), out, size))


@helper()
def invert(square: np.ndarray, failure: np.ndarray) -> bool:
    """A symmetric matrix, given as its lower triangle, in place. False unless it is positive definite."""
    size = len(square)
    _dpotrf((UPPER, size, square, size, failure))
    if failure[0]:
        return False
    _dpotri((UPPER, size, square, size, failure))
    for i in range(size):
        for k in range(i):
            square[k, i] = square[i, k]
    return True
