"""Cross-validation that holds out whole groups, since a group's members share what they see."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from socialddm.core.workers import Workers
from socialddm.likelihood.maximising.maxima import find_maxima
from socialddm.likelihood.pooling.crowd import Crowd
from socialddm.likelihood.pooling.hierarchy import settle
from socialddm.likelihood.pooling.population import Pooled, cells_of
from socialddm.likelihood.pooling.posteriors import moments
from socialddm.likelihood.result import Fit
from socialddm.likelihood.scoring.problem import Problem, Units


class NotPredictableError(Exception):
    """The fit says nothing of people whom it has not seen. The message says why."""


def clusters_of(problem: Problem) -> tuple[np.ndarray, str]:
    """Each person's cluster, and what a cluster is. Groups that share a member are one."""
    coded = problem.coded
    people = coded.person.max() + 1
    size = people + coded.group.max() + 1
    ties = coo_array(
        (np.ones(len(coded.person)), (coded.person, people + coded.group)), (size,) * 2
    )
    cluster = connected_components(ties, directed=False)[1][:people]
    if 1 < len(np.unique(cluster[coded.person[problem.scored]])) < people:
        return cluster, "groups"
    return np.arange(people), "people"


def held_out(fit: Fit, cluster: np.ndarray, folds: int, workers: Workers) -> np.ndarray:
    """Each person's log predictive probability, from a fit to the other folds' clusters."""
    if fit.pooling == "none":
        raise NotPredictableError("separate fits say nothing of a new person")
    problem = fit.problem
    units = fit.units if fit.pooled else problem.units([*problem.people, *fit.by])
    person, cell = persons_of(problem, units), cells_of(units, fit.by)
    # Clusters are dealt out level by level, so that every fold has its share of each.
    dealt = pd.factorize(cluster[person][np.lexsort([cluster[person], cell])])[1]
    fold = pd.Index(dealt).get_indexer(cluster[person]) % folds
    if (pd.Series(fold).groupby(cell).nunique() < 2).any():
        raise NotPredictableError("nothing would be left to fit once a group is held out")
    if fit.pooled:
        scores = _from_populations(fit.pooled, fold, workers)
    else:
        coefficients = np.empty((len(fold), len(problem.terms)))
        for each in np.unique(fold):
            training = problem.units(fit.by, (fold != each)[units.surface.data.scored_in])
            found = find_maxima(training, workers, f"Cross-validating {fit.model}")
            coefficients[fold == each] = found.coefficients[cell[fold == each]]
        scores = units.surface(np.arange(len(fold)), coefficients)
    return np.bincount(person, scores, len(cluster))


def persons_of(problem: Problem, units: Units) -> np.ndarray:
    """The number of the person whom each unit belongs to."""
    person, scored_in = np.empty(len(units.sizes), int), units.surface.data.scored_in
    person[scored_in[scored_in >= 0]] = problem.coded.person[scored_in >= 0]
    return person


def _from_populations(pooled: Pooled, fold: np.ndarray, workers: Workers) -> np.ndarray:
    """A new person's evidence is the product of each choice's probability, given those before."""
    problem, whole, surface = pooled.problem, pooled.hierarchy, pooled.units.surface
    label, draws = f"Cross-validating {problem.name}", max(whole.draws // 2, 256)
    mean, spread = whole.beliefs.mean.copy(), whole.beliefs.spread.copy()
    for each in np.unique(fold):
        kept = fold != each
        training = problem.units([*problem.people, *pooled.by], kept[surface.data.scored_in])
        crowd = Crowd(training.surface, whole.links, workers, label)
        beliefs, known = whole.beliefs.rows(kept), whole.moments.rows(kept)
        found = settle(crowd, whole.cell[kept], beliefs, draws, 0.3, known)
        mean[~kept], spread[~kept] = found.mean[whole.cell[~kept]], found.spread[whole.cell[~kept]]
    crowd = Crowd(surface, whole.links, workers, label)
    return crowd.map(moments, whole.beliefs.under(mean, spread), whole.draws).log_evidence
