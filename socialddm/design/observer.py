"""What an experiment needs of a model of its participant, and that model as a plain function."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from socialddm.core.errors import InputError, listed
from socialddm.design.fields import Array, Fields, plain

Predict = Callable[[Any, Any], Any]
_BLOCK = 16_384  # predictions at a time, so that they stay in the processor's cache
_ROUNDING = 1e-12


class Trial(NamedTuple):
    design: Fields
    response: int | None  # a place among the responses, or None if missed
    notes: dict[str, Any]


class Observer(ABC):
    """Parameter `values` have a row for each parameter and a column for each particle."""

    responses: list[Any]

    @abstractmethod
    def chances(self, past: Sequence[Trial], designs: Mapping[str, Array], values: Array) -> Array:
        """The probability of each response on the next trial, as response × design × particle."""

    @abstractmethod
    def log_likelihoods(self, trials: Sequence[Trial], values: Array) -> tuple[Array, Array]:
        """Of all the trials but the last together, and of the last, which was answered."""

    def latest(self, trials: Sequence[Trial], values: Array) -> Array:
        """The log-likelihood of the last trial alone."""
        return self.log_likelihoods(trials, values)[1]

    def respond(
        self, past: Sequence[Trial], design: Fields, truth: Array, rng: np.random.Generator
    ) -> tuple[Any, dict[str, Any]]:
        """A simulated person's response, and the notes that go with it."""
        total = self.chances(past, _columns([design]), truth).cumsum()
        return self.responses[total.searchsorted(rng.random() * total[-1])], {}


class FunctionObserver(Observer):
    """A participant without memory, whose responses follow a user's NumPy function."""

    def __init__(
        self, predict: Predict, names: list[str], fixed: Mapping[str, Any], responses: list[Any]
    ) -> None:
        if not callable(predict):
            raise InputError(f"predict must be a function of (design, p), not {predict!r}.")
        self.predict, self.names, self.fixed, self.responses = predict, names, fixed, responses

    def chances(self, past: Sequence[Trial], designs: Mapping[str, Array], values: Array) -> Array:
        # NumPy is quickest with the longer axis last.
        flipped = len(next(iter(designs.values()))) > values.shape[1]
        chances = self._called(designs, values, flipped)
        if len(chances) == 1:
            chances = np.concatenate([1 - chances, chances])
        return chances.swapaxes(1, 2) if flipped else chances

    def log_likelihoods(self, trials: Sequence[Trial], values: Array) -> tuple[Array, Array]:
        answered = [trial for trial in trials if trial.response is not None]
        keys = [(*dict.values(trial.design), trial.response) for trial in answered]
        counts = Counter(keys[:-1])  # a repeated trial is predicted once
        by_key = dict(zip(keys, answered, strict=True))
        distinct = [*map(by_key.__getitem__, counts), answered[-1]]
        designs = _columns([trial.design for trial in distinct])
        responses = np.array([trial.response for trial in distinct])
        width = max(256, _BLOCK // len(distinct))
        blocks = [values[:, start : start + width] for start in range(0, len(values.T), width)]
        logs = np.hstack([self._log_chance(designs, responses, block) for block in blocks])
        return np.array(list(counts.values()), float) @ logs[:-1], logs[-1]

    def latest(self, trials: Sequence[Trial], values: Array) -> Array:
        design, response, _ = trials[-1]
        return self._log_chance(_columns([design]), np.array([response]), values)[0]

    def _log_chance(self, designs: Mapping[str, Array], responses: Array, values: Array) -> Array:
        chances = self._called(designs, values, flipped=False)
        if len(chances) == 1:
            chance = np.abs(chances[0] - (1.0 - responses)[:, None])
        else:
            chance = chances[responses, np.arange(len(responses))]
        with np.errstate(divide="ignore"):
            return np.log(chance)

    def _called(self, designs: Mapping[str, Array], values: Array, flipped: bool) -> Array:
        """The function's checked answer: a plane for each response, or one alone for the second."""
        along, across = ((1, -1), (-1, 1)) if flipped else ((-1, 1), (1, -1))
        # Copies, since a function may well write `p.slope *= 2`.
        design = Fields({name: column.reshape(along).copy() for name, column in designs.items()})
        p = Fields(zip(self.names, values.reshape(len(values), *across).copy(), strict=True))
        shape = np.broadcast(next(iter(dict.values(design))), p[self.names[0]]).shape
        with np.errstate(all="ignore"):  # what matters shows in the answer
            chances = _planes(self.predict(design, Fields(p, **self.fixed)), shape)

        if not self.responses:
            self.responses = list(range(max(2, len(chances))))
        if max(2, len(chances)) != len(self.responses):
            raise InputError(
                f"The responses are {listed(self.responses)}, but predict gave {len(chances)} "
                "probabilities. Return a list with one for each response."
            )
        if not (chances.min() >= 0 and chances.max() <= 1):
            wrong = ~(np.abs(chances - 0.5) <= 0.5 + _ROUNDING)
            if wrong.any():
                found = f"predict returned {chances[wrong][0]}, which is not a probability"
                raise self._fault(found, wrong.any(0), design, p)
            chances = chances.clip(0, 1)
        if len(chances) > 1 and (wrong := np.abs(chances.sum(0) - 1) > 1e-6).any():
            found = f"The probabilities from predict add up to {chances.sum(0)[wrong][0]:g}, not 1"
            raise self._fault(found, wrong, design, p)
        return chances

    def _fault(self, found: str, wrong: Array, design: Fields, p: Fields) -> InputError:
        def first(fields: Fields) -> str:
            values = [
                plain(np.broadcast_to(fields[name], wrong.shape)[wrong][0]) for name in fields
            ]
            texts = [f"{value:.4g}" if isinstance(value, float) else value for value in values]
            return listed(f"{name} = {text}" for name, text in zip(fields, texts, strict=True))

        return InputError(
            f"{found}, for the design {first(design)}, with {first(p)}.\n"
            "Correct the function, or narrow the priors to where it holds. Nothing has changed."
        )


def _columns(designs: Sequence[Fields]) -> dict[str, Array]:
    columns = {}
    for name in designs[0]:
        cells = [design[name] for design in designs]
        numeric = all(isinstance(cell, int | float) for cell in cells)
        columns[name] = np.array(cells) if numeric else np.fromiter(cells, object)
    return columns


def _planes(answer: Any, shape: tuple[int, ...]) -> Array:
    try:
        if isinstance(answer, list | tuple):
            return np.array([np.broadcast_to(plane, shape) for plane in answer], float)
        if answer is None:
            raise ValueError("it returned nothing")
        planes = np.asarray(answer, float)
        if planes.shape == shape:
            return planes[None]
        if planes.ndim < 3:
            return np.broadcast_to(planes, shape)[None]
        # Responses may be stacked first or last, and the sizes alone cannot always tell.
        stacked_last = planes.shape[:2] == shape and (
            planes.shape[1:] != shape or np.allclose(planes.sum(2), 1)
        )
        planes = np.moveaxis(planes, 2, 0) if stacked_last else planes
        return np.broadcast_to(planes, (len(planes), *shape))
    except (TypeError, ValueError) as error:
        raise InputError(
            "predict must return a probability, or a list with one for each response, computed "
            f"element by element from the fields of design and p: {error}"
        ) from None
