"""Kernels that run the scalar functions over arrays laid out by `arguments.columns`."""

import math

import numpy as np

from socialddm.core.compiled import formula, kernel
from socialddm.core.draws import Key, derive
from socialddm.ddm.density import log_density, log_simple_density
from socialddm.ddm.distribution import log_cumulative, log_survival, mean_time
from socialddm.ddm.sampling import draw_bound, draw_trial, try_time

Columns = tuple[np.ndarray, ...]

CUMULATIVE, SURVIVAL, MEAN = range(3)
_BLOCK = 256


@formula
def _at(column: np.ndarray, row: int) -> float:
    return column[row if len(column) > 1 else 0]


@formula
def _parameters_at(
    c: Columns, row: int
) -> tuple[float, float, float, float, float, float, float, float]:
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
def draws(key: Key, first: int, parameters: Columns, upper: np.ndarray, rt: np.ndarray) -> None:
    """`draw_response` for numbered trials. A block's pending attempts are made side by side."""
    keys, rows = np.empty(_BLOCK, np.uint64), np.empty(_BLOCK, np.int64)
    b = np.empty((5, _BLOCK))  # drift, start, unit of length, side and time
    for block in range(0, len(rt), _BLOCK):
        pending = min(_BLOCK, len(rt) - block)
        for i in range(pending):
            row = rows[i] = block + i
            v, a, z, t0, sv, sz, st0, s = _parameters_at(parameters, row)
            keys[i] = derive(key, first + row)
            drift, b[1, i], rt[row] = draw_trial(keys[i], v, z, t0, sv, sz, st0)
            b[0, i], b[2, i] = drift * (a / (s * s)), a / s
        for i in range(pending):
            b[3, i] = draw_bound(keys[i], b[0, i], b[1, i])
        for i in range(pending):
            upper[block + i] = b[3, i] > 0
        attempt = 0
        while pending:
            for i in range(pending):
                b[4, i] = try_time(keys[i], attempt, b[3, i] > 0, b[0, i], b[1, i])
            failed = 0
            for i in range(pending):
                rt[rows[i]] += max(b[4, i], 0.0) * b[2, i] * b[2, i]
                keys[failed], rows[failed] = keys[i], rows[i]
                for c in range(4):
                    b[c, failed] = b[c, i]
                failed += b[4, i] < 0
            pending, attempt = failed, attempt + 1
