"""Kernels that run the scalar functions over arrays laid out by `arguments.columns`."""

import math

import numpy as np

from socialddm.core.compiled import formula, kernel
from socialddm.core.draws import Key, derive
from socialddm.ddm.density import log_density, log_simple_density
from socialddm.ddm.distribution import log_cumulative, log_survival, mean_time
from socialddm.ddm.sampling import QUEUED, Process, Queue, draw_queue, enqueue

Columns = tuple[np.ndarray, ...]

CUMULATIVE, SURVIVAL, MEAN = range(3)
_BLOCK = 256


@formula
def _at(column: np.ndarray, row: int) -> float:
    return column[row if len(column) > 1 else 0]


@formula
def _parameters_at(c: Columns, row: int) -> Process:
    return (
        _at(c[0], row), _at(c[1], row), _at(c[2], row), _at(c[3], row),
        _at(c[4], row), _at(c[5], row), _at(c[6], row), _at(c[7], row),
    )  # fmt: skip


@kernel
def simple_densities(columns: Columns, out: np.ndarray) -> None:
    """Columns are as for `log_simple_density`. They are copied in blocks, which vectorise."""
    b = np.empty((8, _BLOCK))
    for first in range(0, len(out), _BLOCK):
        part = out[first : first + _BLOCK]
        for c in range(8):
            column = columns[c]
            if len(column) > 1:
                source = column[first:]
                for i in range(len(part)):
                    b[c, i] = source[i]
            elif first == 0:
                for i in range(len(part)):
                    b[c, i] = column[0]
        for i in range(len(part)):
            rt, side = b[0, i], b[1, i]
            value = log_simple_density(
                rt, side > 0, b[2, i], b[3, i], b[4, i], b[5, i], b[6, i], b[7, i]
            )
            part[i] = math.nan if math.isnan(rt + side) else value


@kernel
def full_densities(responses: Columns, parameters: Columns, out: np.ndarray) -> None:
    for row in range(len(out)):
        rt, side = _at(responses[0], row), _at(responses[1], row)
        known = not math.isnan(rt + side)
        out[row] = (
            log_density(rt, side > 0, *_parameters_at(parameters, row)) if known else math.nan
        )


@kernel
def integrals(what: int, responses: Columns, parameters: Columns, out: np.ndarray) -> None:
    for row in range(len(out)):
        rt, side = _at(responses[0], row), _at(responses[1], row)
        p = _parameters_at(parameters, row)
        if math.isnan(rt + side):
            out[row] = math.nan
        elif what == CUMULATIVE:
            out[row] = log_cumulative(rt, side > 0, *p)
        elif what == SURVIVAL:
            out[row] = log_survival(rt, *p)
        else:
            out[row] = mean_time(side > 0, *p)


@kernel
def draws(
    key: Key, first: int, parameters: Columns, queue: Queue, upper: np.ndarray, rt: np.ndarray
) -> None:
    """`draw_response` for numbered trials."""
    for block in range(0, len(rt), QUEUED):
        count = min(QUEUED, len(rt) - block)
        for i in range(count):
            enqueue(queue, i, derive(key, first + block + i), _parameters_at(parameters, block + i))
        draw_queue(queue, count)
        for i in range(count):
            upper[block + i], rt[block + i] = queue.upper[i], queue.rt[i]
