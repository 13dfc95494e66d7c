"""Adaptive experiments, which choose each trial to learn the most about a participant."""

from socialddm.design.experiment import Experiment
from socialddm.design.models import (
    cumulative_normal,
    delay_discounting,
    design_grid,
    logistic,
    psychometric,
    risky_choice,
)
from socialddm.design.probes import SocialProbes
from socialddm.design.session import read_session
from socialddm.design.simulation import simulate

__all__ = [
    "Experiment",
    "SocialProbes",
    "cumulative_normal",
    "delay_discounting",
    "design_grid",
    "logistic",
    "psychometric",
    "read_session",
    "risky_choice",
    "simulate",
]
