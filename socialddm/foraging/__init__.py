"""Foraging, alone and together."""

from socialddm.foraging import theory
from socialddm.foraging.coupled.model import GroupDecision, PatchLeaving
from socialddm.foraging.producers.model import ProducerScrounger
from socialddm.foraging.search.model import Forager, RandomSearch, ScentFollowing
from socialddm.foraging.search.senses import draw, draw_heading, draw_normal, sniff

__all__ = [
    "Forager",
    "GroupDecision",
    "PatchLeaving",
    "ProducerScrounger",
    "RandomSearch",
    "ScentFollowing",
    "draw",
    "draw_heading",
    "draw_normal",
    "sniff",
    "theory",
]
