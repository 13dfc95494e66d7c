"""Choosing between two arms by drift-diffusion. The first arm is the upper boundary."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from socialddm.core.compiled import formula
from socialddm.core.draws import Key, derive, integer, uniform
from socialddm.core.errors import InputError
from socialddm.core.maths import exp, log, log_add
from socialddm.ddm.density import log_density, log_simple_density
from socialddm.ddm.distribution import log_cumulative, log_survival
from socialddm.ddm.sampling import Process, draw_response
from socialddm.rules.parameters import Parameter, Sensitivity
from socialddm.rules.part import PARTS, Formula, Part
from socialddm.rules.state import Arm, Me, Values

_SHAPE = {
    "a": Parameter(0, bounds=(0.05, 60), knee=0.3, unit="noise", strict=True),
    "t0": Parameter(0, bounds=(0, 1), unit="onset"),
    "z": Parameter(0, 1, bounds=(0.02, 0.98), default=0.5, free=False, strict=True),
    "sv": Parameter(0, bounds=(0, 8), knee=1, unit="noise", default=0, free=False),
    "sz": Parameter(0, 1, bounds=(0, 0.98), default=0, free=False),
    "st0": Parameter(0, bounds=(0, 1.5), knee=0.3, unit="seconds", default=0, free=False),
    "s": Parameter(0, bounds=(0.01, 10), default=1, free=False, strict=True),
    "lapse": Parameter(0, 1, bounds=(0, 0.5), knee=0.002, default=0),
}

_EVEN = 2 / 3  # the share of lapses within `me.time_range`, beyond which they thin out as 1/t³


def widest_sz(z: Any) -> Any:
    """The widest range of starts that lies between the bounds."""
    return 2 * np.minimum(z, 1 - z)


def check_starts(values: Mapping[str, Any]) -> None:
    """Refuse a range of starts that reaches past a bound."""
    z, sz = np.broadcast_arrays(values.get("z", 0.5), values.get("sz", 0.0))
    if (wrong := sz > widest_sz(z) + 1e-12).any():
        z, sz = z[wrong][0], sz[wrong][0]
        raise InputError(
            f"z ± sz/2 must lie within 0 to 1, so with z = {z:g}, sz is at most "
            f"{widest_sz(z):g}, not {sz:g}."
        )


@formula
def _start(p: Values, me: Me) -> tuple[float, float]:
    """z, moved on the logit scale by any head start, and as much of sz as then fits around it."""
    lead = me.arms[0].start - me.arms[1].start
    z = p.z if lead == 0 else min(max(p.z / (p.z + (1 - p.z) * exp(-lead)), 1e-9), 1 - 1e-9)
    return z, min(p.sz, 2 * min(z, 1 - z) * (1 - 1e-9))


@formula
def _lapse_time(share: float, span: float) -> float:
    """The time by which this share of lapses are over."""
    return span * (share / _EVEN if share < _EVEN else math.sqrt((1 - _EVEN) / (1 - share)))


@formula
def _lapse_density(rt: float, span: float) -> float:
    return _EVEN / span * min(span / rt, 1.0) ** 3


@formula
def _lapses_after(rt: float, span: float) -> float:
    return 1 - _EVEN * rt / span if rt < span else (1 - _EVEN) * (span / rt) ** 2


@formula
def _with_lapses(p: Values, me: Me, rt: float, clean: float) -> float:
    mixed = log((1 - p.lapse) * exp(clean) + p.lapse / 2 * _lapse_density(rt, me.time_range))
    return clean if p.lapse == 0 else mixed


@formula
def evidence_key(key: Key) -> Key:
    """The key of a choice's diffusion, clear of those of its lapse."""
    return derive(key, 3)


@formula
def response_or_lapse(p: Values, me: Me, key: Key, upper: bool, rt: float) -> tuple[int, float]:
    """The arm and the time that a diffusion gave, unless this trial is a lapse."""
    if p.lapse > 0 and uniform(derive(key, 0)) < p.lapse:
        return integer(derive(key, 1), 2), _lapse_time(uniform(derive(key, 2)), me.time_range)
    return 0 if upper else 1, rt


@formula
def is_simple(p: Values) -> bool:
    """Whether the density needs no integral."""
    return p.sz == 0 and p.st0 == 0


def _diffusion(drift: Formula, **own: Parameter) -> Part:
    """A lapse is a response at either arm alike, whose time owes nothing to the evidence."""

    @formula
    def process(p: Values, me: Me) -> Process:
        z, sz = _start(p, me)
        return drift(p, me), p.a, z, p.t0, p.sv, sz, p.st0, p.s

    @formula
    def ddm(p: Values, arm: Arm, me: Me) -> float:
        """Accumulate evidence until it reaches a bound (Ratcliff)."""
        chance = exp(log_cumulative(math.inf, arm.index == 0, *process(p, me)))
        return log((1 - p.lapse) * chance + p.lapse / 2)

    @formula
    def sample(p: Values, me: Me, key: Key) -> tuple[int, float]:
        upper, rt = draw_response(evidence_key(key), *process(p, me))
        return response_or_lapse(p, me, key, upper, rt)

    @formula
    def density(p: Values, me: Me, index: int, rt: float) -> float:
        return _with_lapses(p, me, rt, log_density(rt, index == 0, *process(p, me)))

    @formula
    def simple_density(p: Values, me: Me, index: int, rt: float) -> float:
        v, a, z, t0, sv, _, _, s = process(p, me)
        return _with_lapses(p, me, rt, log_simple_density(rt, index == 0, v, a, z, t0, sv, s))

    @formula
    def survival(p: Values, me: Me, rt: float) -> float:
        clean = log_survival(rt, *process(p, me))
        return log_add(log(1 - p.lapse) + clean, log(p.lapse * _lapses_after(rt, me.time_range)))

    companions: dict[str, Formula] = {
        "sample": sample,
        "log_density": density,
        "log_survival": survival,
        # With these, the engines draw and score many lanes at once.
        "process": process,
        "log_simple_density": simple_density,
    }
    return Part("ddm", "choice", ddm, own | _SHAPE, companions)


@formula
def _drift_from_values(p: Values, me: Me) -> float:
    return p.drift_scale * (me.arms[0].drive - me.arms[1].drive)


@formula
def _drift_from_stimulus(p: Values, me: Me) -> float:
    """Nothing is learned, so the drives hold only biases, which are then in units of drift."""
    return p.v * me.stimulus + me.arms[0].drive - me.arms[1].drive


PARTS["ddm"] = replace(
    _diffusion(_drift_from_values, drift_scale=Sensitivity()),
    without_learning=_diffusion(
        _drift_from_stimulus, v=Parameter(bounds=(-30, 30), knee=1, unit="noise")
    ),
)
