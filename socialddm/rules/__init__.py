"""The parts of a decision rule, and what is needed to write one's own."""

from socialddm.core.maths import exp, log
from socialddm.rules import choosers, diffusion, learners, social  # noqa: F401  (these define the parts)
from socialddm.rules.parameters import Bias, Parameter, Rate, Sensitivity, Share
from socialddm.rules.part import (
    bias,
    choice,
    head_start,
    learning,
    load_parts,
    mixture,
    observation,
    timed_choice,
)

__all__ = [
    "Bias",
    "Parameter",
    "Rate",
    "Sensitivity",
    "Share",
    "bias",
    "choice",
    "exp",
    "head_start",
    "learning",
    "load_parts",
    "log",
    "mixture",
    "observation",
    "timed_choice",
]
