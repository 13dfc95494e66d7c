"""What an experiment needs of a model of its participant."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from socialddm.design.fields import Array, Fields


class Trial(NamedTuple):
    design: Fields
    response: int | None  # a place among the responses, or None if missed
    notes: dict[str, Any]


class Observer(ABC):
    """Parameter `values` have a row for each parameter and a column for each particle."""

    responses: list[Any]

    @abstractmethod
    def chances(self, past: Sequence[Trial], rows: Array, values: Array) -> Array:
        """Were some rows of the design table to come next: response × design × particle."""

    @abstractmethod
    def log_likelihoods(self, trials: Sequence[Trial], values: Array) -> tuple[Array, Array]:
        """Of all the trials but the last together, and of the last, which was answered."""

    @abstractmethod
    def latest(self, trials: Sequence[Trial], values: Array) -> Array:
        """The log-likelihood of the last trial alone."""

    @abstractmethod
    def identity(self, landmarks: Array) -> dict[str, Any]:
        """Try the model on typical values, and say what a session file should know it by."""

    @abstractmethod
    def respond(
        self, past: Sequence[Trial], design: Fields, truth: Array, rng: np.random.Generator
    ) -> tuple[int, dict[str, Any]]:
        """The place of a simulated person's response, and the notes that go with it."""


def columns_of(designs: Sequence[Fields]) -> dict[str, Array]:
    columns = {}
    for name in designs[0]:
        cells = [design[name] for design in designs]
        numeric = all(isinstance(cell, int | float) for cell in cells)
        columns[name] = np.array(cells) if numeric else np.fromiter(cells, object)
    return columns
