"""A user's NumPy function as a model of the participant, with its every answer checked."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from socialddm.core.errors import InputError, listed
from socialddm.design.fields import Array, Fields, plain
from socialddm.design.information import BLOCK
from socialddm.design.observer import Observer, Trial, columns_of

Predict = Callable[[Any, Any], Any]
_ROUNDING = 1e-12


class FunctionObserver(Observer):
    """A participant without memory, whose responses follow a user's NumPy function."""

    def __init__(
        self,
        predict: Predict,
        designs: Mapping[str, Array],
        names: list[str],
        fixed: Mapping[str, Any],
        responses: list[Any],
    ) -> None:
        if not callable(predict):
            raise InputError(f"predict must be a function of (design, p), not {predict!r}.")
        self.predict, self.designs, self.responses = predict, designs, responses
        self.names, self.fixed = names, fixed

    def chances(self, past: Sequence[Trial], rows: Array, values: Array) -> Array:
        return self._chances({name: column[rows] for name, column in self.designs.items()}, values)

    def identity(self, landmarks: Array) -> dict[str, Any]:
        # Asking about every design shows most faults before anyone sits down.
        return {"mean predictions": self._chances(self.designs, landmarks).mean(1)}

    def respond(
        self, past: Sequence[Trial], design: Fields, truth: Array, rng: np.random.Generator
    ) -> tuple[int, dict[str, Any]]:
        total = self._chances(columns_of([design]), truth).cumsum()
        return int(total.searchsorted(rng.random() * total[-1])), {}

    def log_likelihoods(self, trials: Sequence[Trial], values: Array) -> tuple[Array, Array]:
        answered = [trial for trial in trials if trial.response is not None]
        keys = [(*dict.values(trial.design), trial.response) for trial in answered]
        counts = Counter(keys[:-1])  # a repeated trial is predicted once
        by_key = dict(zip(keys, answered, strict=True))
        distinct = [*map(by_key.__getitem__, counts), answered[-1]]
        designs = columns_of([trial.design for trial in distinct])
        responses = np.array([trial.response for trial in distinct])
        width = max(256, BLOCK // len(distinct))
        blocks = [values[:, start : start + width] for start in range(0, len(values.T), width)]
        logs = np.hstack([self._log_chance(designs, responses, block) for block in blocks])
        return np.array(list(counts.values()), float) @ logs[:-1], logs[-1]

    def latest(self, trials: Sequence[Trial], values: Array) -> Array:
        design, response, _ = trials[-1]
        return self._log_chance(columns_of([design]), np.array([response]), values)[0]

    def _chances(self, designs: Mapping[str, Array], values: Array) -> Array:
        # NumPy is quickest with the longer axis last.
        flipped = len(next(iter(designs.values()))) > values.shape[1]
        chances = self._called(designs, values, flipped)
        if len(chances) == 1:
            chances = np.concatenate([1 - chances, chances])
        return chances.swapaxes(1, 2) if flipped else chances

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
