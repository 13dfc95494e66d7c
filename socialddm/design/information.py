"""Find the design whose response has the greatest mutual information with the parameters."""

from collections.abc import Callable, Sequence

import numpy as np

from socialddm.design.fields import Array
from socialddm.design.particles import Particles, resample

# From rows of the design table and parameter values, to response × design × particle.
Forecast = Callable[[Array, Array], Array]

# Each round judges at most so many designs, with so many cells of so many particles.
_ROUNDS = ((32_768, 4, 1), (224, 32, 1), (16, 256, 1))
_ROUNDS_IN_MANY_DIMENSIONS = ((32_768, 8, 1), (512, 64, 1), (32, 512, 1))
_ROUNDS_WITH_NUISANCE = ((32_768, 4, 4), (1024, 4, 16), (128, 8, 32), (16, 16, 128))
BLOCK = 16_384  # predictions at a time, so that they stay in the processor's cache


def most_informative(
    rows: Array,
    worth: Array,
    forecast: Forecast,
    particles: Particles,
    targets: Sequence[int],
    rng: np.random.Generator,
) -> int:
    """The best of some rows, by information times `worth`, which has an entry for every design.

    A few well-spread particles screen all the designs, and more are spent on those that remain.
    """
    nuisance = [index for index in range(len(particles.scores)) if index not in targets]
    rounds: Sequence[tuple[int, int, int]] = _ROUNDS
    if nuisance or len(targets) > 3:
        rounds = _ROUNDS_WITH_NUISANCE if nuisance else _ROUNDS_IN_MANY_DIMENSIONS
    _, cells, members = rounds[-1]
    sample = resample(particles.weights, cells * members, rng).reshape(1, -1)
    sample = _halved(sample, particles.scores[list(targets)], cells)
    sample = _halved(sample, particles.scores[nuisance], cells * members).reshape(cells, members)

    if len(rows) > rounds[0][0]:
        rows = rng.choice(rows, rounds[0][0], replace=False)
    for (_, cells, members), (wanted, *_) in zip(rounds, [*rounds[1:], (1,)], strict=True):
        if len(rows) <= wanted:
            continue
        values = particles.values.take(_thinned(sample, cells, members, rng), 1)
        size = BLOCK // (cells * members)
        blocks = [rows[start : start + size] for start in range(0, len(rows), size)]
        gain = np.concatenate([information(forecast(block, values), members) for block in blocks])
        # Where designs tie, as when the particles agree on them all, chance decides.
        merit = (gain + 1e-12 * rng.random(len(rows))) * worth[rows]
        rows = rows[np.argpartition(-merit, wanted)[:wanted]]
    return int(rows[0])


def information(chances: Array, members: int = 1) -> Array:
    """For each design, in nats: what the response tells of which cell holds the truth.

    `chances` is response × design × particle, with each cell's `members` side by side. They share
    their targets, nearly, and differ in their nuisance, which is thus averaged out.
    """
    if members > 1:
        chances = chances.reshape(*chances.shape[:2], -1, members).mean(3)
    evenly = np.full(chances.shape[2], 1 / chances.shape[2])
    return _surprise(chances @ evenly).sum(0) - (_surprise(chances) @ evenly).sum(0)


def _surprise(chances: Array) -> Array:
    """−p log p, in place, as scipy.special.entr is several times slower."""
    terms = chances + 1e-300
    np.log(terms, out=terms)
    terms *= chances
    return np.negative(terms, out=terms)


def _halved(cells: Array, scores: Array, count: int) -> Array:
    """Split each row of particles at its median, by each score in turn, until there are `count`."""
    turn = 0
    while len(cells) < count:
        order = scores[turn % len(scores)][cells].argsort(1)
        cells = cells[np.arange(len(cells))[:, None], order].reshape(2 * len(cells), -1)
        turn += 1
    return cells


def _thinned(sample: Array, cells: int, members: int, rng: np.random.Generator) -> Array:
    """One particle from each block of a sample, so that they are spread as evenly as it is."""
    tall, wide = len(sample) // cells, sample.shape[1] // members
    if tall == wide == 1:
        return sample.ravel()
    down, across = divmod(rng.integers(tall * wide, size=(cells, members)), wide)
    rows, columns = np.arange(cells)[:, None] * tall, np.arange(members) * wide
    return sample[rows + down, columns + across[0]].ravel()
