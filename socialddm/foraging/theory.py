"""The results that the social lessons' simulations are checked against and drawn under."""

import math
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import exprel, log_ndtr, ndtr

from socialddm.core.errors import InputError

__all__ = [
    "best_stay", "blind_catch", "evidence_variance", "ideal_free", "patch_gain", "producer_share",
    "role_payoffs", "share_departed",
]  # fmt: skip


def patch_gain(stay: ArrayLike, intake: float, depletion_time: float) -> np.ndarray:
    """The food gathered in a stay, as the rate of intake falls exponentially."""
    return -intake * depletion_time * np.expm1(-np.asarray(stay) / depletion_time)


def best_stay(depletion_time: float, travel_time: float) -> float:
    """The stay at whose end the rate of intake has fallen to its long-run mean (Charnov)."""
    if not (0 < depletion_time < math.inf and 0 <= travel_time < math.inf):
        raise InputError("depletion_time must be above 0, travel_time 0 or more, and both finite.")
    ratio = travel_time / depletion_time
    return depletion_time * brentq(lambda u: math.expm1(u) - u - ratio, 0, 2 + math.log1p(ratio))


def share_departed(
    time: ArrayLike, drift: float, threshold: float, noise: float, first_of: int = 1
) -> np.ndarray:
    """The inverse Gaussian distribution of leaving times, or that of the first of several."""
    time = np.asarray(time)
    spread = noise * np.sqrt(time)
    mirrored = 2 * drift * threshold / noise**2 + log_ndtr(-(drift * time + threshold) / spread)
    return 1 - (ndtr((threshold - drift * time) / spread) - np.exp(mirrored)) ** first_of


def ideal_free(quality: ArrayLike, foragers: int, interference: float = 1.0) -> np.ndarray:
    """How many feed at each patch when all patches pay alike."""
    if not interference > 0:
        raise InputError("interference must be above 0. Without it, all would take the best patch.")
    weights = (np.asarray(quality) / np.max(quality)) ** (1 / interference)
    return foragers * weights / weights.sum()


def role_payoffs(producers: Any, foragers: int, items: float, finders_share: float) -> Any:
    """What a producer and a scrounger earn in a round in which every producer finds a patch."""
    portion = (items - finders_share) / (foragers - producers + 1)
    return finders_share + portion, producers * portion


def producer_share(foragers: int, items: float, finders_share: float) -> float:
    """The share of producers at which both roles earn alike."""
    return min(finders_share / items + 1 / foragers, 1.0)


def blind_catch(targets: int, boundary: tuple[float, float], detection_radius: float) -> float:
    """The targets within reach of a point drawn uniformly from a periodic arena, on average."""
    return targets * math.pi * detection_radius**2 / (4 * boundary[0] * boundary[1])


def evidence_variance(
    graph: nx.Graph, time: float, noise: float = 1.0, coupling: float = 1.0
) -> np.ndarray:
    """The variance of each node's evidence on an undirected network (Srivastava and Leonard)."""
    laplacian = nx.laplacian_matrix(graph, weight=None).toarray()
    rates, modes = np.linalg.eigh(coupling * laplacian)
    return noise**2 * time * modes**2 @ exprel(-2 * rates * time)
