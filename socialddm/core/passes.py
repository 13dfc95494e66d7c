"""Loops over lanes that hold each record in registers, and write back only what is needed later."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import from_dtype, void
from numba.core.cgutils import get_record_member
from numba.extending import intrinsic

from socialddm.core.code import attributes_in
from socialddm.core.compiled import formula
from socialddm.core.lanes import lane_of, upto

Step = Callable[..., None]
_MOST_IN_REGISTERS = 300  # numbers in a record; with many arms, LLVM keeps loops over them


class _Number(NamedTuple):
    name: str
    path: str  # such as "arms.value"
    offset: int
    kind: np.dtype


def passes(
    record: np.dtype, steps: Sequence[Step], fleeting: Collection[str], fixed: Collection[str] = ()
) -> list[Step]:
    """For each `step(me, lane, *more)`, a formula `(blocks, block, width, *more)` over the lanes.

    A `fleeting` field, such as "arms.drive", outlives its step only if another step reads it.
    Otherwise it costs no memory traffic, and no arithmetic unless its own step has a use for it.
    A `fixed` field never changes, whatever the steps write to it.
    """
    numbers, loops = list(_numbers(record)), []
    reads = [_attributes(step, "LOAD_ATTR") for step in steps]
    for at, step in enumerate(steps):
        wanted = set().union(*reads[:at], *reads[at + 1 :])
        written = _attributes(step, "STORE_ATTR")
        kept = [
            number
            for number in numbers
            if number.name in written
            and number.path not in fixed
            and (number.name in wanted or number.path not in fleeting)
        ]
        loops.append(_over_lanes(record, step, numbers, kept))
    return loops


def _attributes(step: Step, operation: str) -> set[str]:
    return {name for _, name in attributes_in(step, operation)}


def _over_lanes(record: np.dtype, step: Step, numbers: list[_Number], kept: list[_Number]) -> Step:
    take, put = _taking(numbers), _putting(kept)

    def on_copies(blocks: np.ndarray, block: int, width: int, *more: Any) -> None:
        for lane in upto(width):
            me = take(lane_of(blocks, record, block, lane))
            step(me, lane, *more)
            put(me, lane_of(blocks, record, block, lane))

    def in_place(blocks: np.ndarray, block: int, width: int, *more: Any) -> None:
        for lane in upto(width):
            step(lane_of(blocks, record, block, lane), lane, *more)

    return formula(on_copies if len(numbers) <= _MOST_IN_REGISTERS else in_place)


def _numbers(record: np.dtype, prefix: str = "", start: int = 0) -> Iterator[_Number]:
    for name, (kind, offset, *_) in (record.fields or {}).items():
        if kind.base.names is None:
            yield _Number(name, prefix + name, start + offset, kind)
        for at in range(offset, offset + kind.itemsize, kind.base.itemsize):
            yield from _numbers(kind.base, f"{prefix}{name}.", start + at)


def _taking(numbers: list[_Number]) -> Any:
    """`take(lane)` is a copy on the stack, which LLVM then breaks up into registers."""

    def take(typing: Any, lane: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            with builder.goto_entry_block():
                me = builder.alloca(context.get_data_type(lane))
            _copy(context, builder, numbers, arguments[0], me)
            return me

        return lane(lane), emit

    return intrinsic(take)


def _putting(numbers: list[_Number]) -> Any:
    """`put(me, lane)` writes these numbers back."""

    def put(typing: Any, me: Any, lane: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            _copy(context, builder, numbers, *arguments)

        return void(me, lane), emit

    return intrinsic(put)


def _copy(context: Any, builder: Any, numbers: list[_Number], source: Any, target: Any) -> None:
    for _, _, offset, kind in numbers:
        number = context.get_value_type(from_dtype(kind))
        value = builder.load(get_record_member(builder, source, offset, number))
        builder.store(value, get_record_member(builder, target, offset, number))
