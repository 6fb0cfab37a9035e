"""Three steps that numba would take number by number, as the processor's vector instructions.

Only compiled code can call them. Each works at the start of a contiguous array, or at an index, and checks no bounds.
"""

from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mamcr_core.jit import helper
from mamcr_core.models.bits import ONE, WORD, lowest_bit

_PLACES = ir.VectorType(ir.IntType(32), WORD)


def _vector_at(context: Any, builder: Any, array_type: Any, array: Any, index: Any, vector: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, WORD)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, _PLACES(None))


def _add_pair(_: Any, array: Any, index: Any, number: Any) -> Any:
    """Does `array[index] += number` for complex numbers, in one instruction."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        added = ir.VectorType(ir.DoubleType(), 2)(None)
        for part in range(2):
            added = builder.insert_element(added, builder.extract_value(arguments[2], part), ir.IntType(32)(part))
        cell = _vector_at(context, builder, array, arguments[0], arguments[1], added.type)
        builder.store(builder.fadd(builder.load(cell, align=8), added), cell, align=8)

    return types.void(array, types.uint64, number), generate


def _add_where(_: Any, array: Any, index: Any, marks: Any, value: Any) -> Any:
    """Adds the value to those of 64 numbers whose bit is set. The index counts through all of the array's axes."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        values, width = _repeated(builder, arguments[3]), array.dtype.bitwidth
        parts = builder.bitcast(arguments[2], ir.VectorType(ir.IntType(width), WORD // width))
        lanes = builder.shuffle_vector(parts, parts, _PLACES([i // width for i in range(WORD)]))
        bits = lanes.type([1 << i % width for i in range(WORD)])
        added = builder.select(builder.icmp_unsigned("==", builder.and_(lanes, bits), bits), values, values.type(None))
        line = _vector_at(context, builder, array, arguments[0], arguments[1], values.type)
        builder.store(builder.fadd(builder.load(line, align=4), added), line, align=4)

    return types.void(array, types.int64, types.uint64, array.dtype), generate


def _up_to(_: Any, codes: Any, index: Any, edge: Any) -> Any:
    """Gives a bit for each of 64 bytes that is at most the edge."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        edges = _repeated(builder, arguments[2])
        loaded = builder.load(_vector_at(context, builder, codes, arguments[0], arguments[1], edges.type), align=1)
        return builder.bitcast(builder.icmp_unsigned("<=", loaded, edges), ir.IntType(WORD))

    return types.uint64(codes, types.int64, types.uint8), generate


add_pair: Any = intrinsic(_add_pair)
add_where: Any = intrinsic(_add_where)
up_to: Any = intrinsic(_up_to)


@helper()
def going_left(codes: np.ndarray, index: int, left_bins: np.uint64) -> np.uint64:
    """Gives a bit for each of 64 codes that is among the bins. Each edge of a run of bins flips all codes up to it."""
    left, edges = np.uint64(0), left_bins ^ (left_bins >> ONE)
    while edges:
        left ^= up_to(codes, index, lowest_bit(edges))
        edges &= edges - ONE
    return left


def by_column(codes: np.ndarray) -> np.ndarray:
    """Transposes codes to (columns, rows), and pads the rows to whole words."""
    padded = np.zeros((codes.shape[1], -(-len(codes) // WORD) * WORD), np.uint8)
    padded[:, : len(codes)] = codes.T
    return padded


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Makes zeros that start on a line of the processor's cache, so that no vector straddles two."""
    size = prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.__array_interface__["data"][0] % 64
    return memory[start : start + size].view(dtype).reshape(shape)
