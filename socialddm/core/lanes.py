"""Records laid out so that one formula runs on many of them at once.

A *block* holds `LANES` records, field by field: a row of `LANES` numbers for each field. A kernel
takes one lane as an ordinary record, whose fields lie a row apart. Every offset is then a constant,
so LLVM can prove that lanes do not overlap, and turns a loop over lanes into vector instructions.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.lib.stride_tricks import as_strided

from socialddm.core.compiled import formula

LANES = 64
ROW_BYTES = 8 * LANES


def layout(fields: Mapping[str, Any]) -> np.dtype:
    """The record with these fields: 8-byte numbers, layouts, or (layout, count) pairs."""
    formats = [np.dtype(kind) for kind in fields.values()]
    ends = np.cumsum([0, *(max(kind.itemsize, ROW_BYTES) for kind in formats)]).tolist()
    spec: Any = {"names": list(fields), "formats": formats, "offsets": ends[:-1]}
    return np.dtype(spec | {"itemsize": max(ends[-1], ROW_BYTES)})


def new_blocks(record: np.dtype, count: int) -> np.ndarray:
    """Zeroed blocks, as blocks x rows x lanes, aligned for vector loads."""
    size = count * record.itemsize // 8
    memory = np.zeros(size + 8)
    skip = -memory.ctypes.data % 64 // 8
    return memory[skip : skip + size].reshape(count, -1, LANES)


def field(blocks: np.ndarray, record: np.dtype, *path: str) -> np.ndarray:
    """A view of one field, with blocks on the first axis and lanes on the last."""
    first_lane = np.ndarray(len(blocks), record, blocks.data)
    for name in path:
        first_lane = first_lane[name]
    return as_strided(first_lane, (*first_lane.shape, LANES), (*first_lane.strides, 8))


@cache
def rows_of(record: np.dtype, *path: str) -> np.ndarray:
    """The row of a block at which a field lies; a row for each copy, if it is repeated."""
    blocks = new_blocks(record, 1)
    blocks[0] = np.arange(blocks.shape[1])[:, None]
    return field(blocks, record, *path)[0, ..., 0].view(np.float64).astype(np.int64)


@formula
def upto(count: Any) -> range:
    """`range`, unsigned. Indices that might be negative make LLVM gather where it could load."""
    return range(np.uint64(count))


@formula
def lanes(blocks: np.ndarray) -> range:
    """Every lane. Given the constant, LLVM would unroll short loops and not vectorise them."""
    return upto(blocks.shape[2])


@formula
def whole_vectors(count: int) -> int:
    """The next multiple of the widest vector. A few spare lanes cost less than a scalar tail."""
    return (count + 7) // 8 * 8


def _lane_of(context: Any, blocks: Any, record: Any, block: Any, lane: Any) -> Any:
    def point(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(blocks)(context, builder, arguments[0]).data
        numbers = arguments[2].type(record.dtype.size // 8)
        start = builder.gep(start, [builder.mul(arguments[2], numbers)], inbounds=True)
        start = builder.gep(start, [arguments[3]], inbounds=True)
        return builder.bitcast(start, context.get_value_type(record.dtype))

    index = context.resolve_value_type(0)
    return record.dtype(blocks, record, index, index), point


# In a kernel, `lane_of(blocks, record, block, lane)` is that lane, as a record to read and write.
lane_of: Any = intrinsic(_lane_of)
