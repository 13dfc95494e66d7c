"""The log-likelihood as a function of coefficients, unit by unit. It is small enough to pickle."""

from dataclasses import dataclass, replace

import numpy as np

from socialddm.core.user_code import explaining_compile_errors
from socialddm.likelihood.scoring.kernel import Data, engine
from socialddm.likelihood.scoring.tracing import Trace
from socialddm.likelihood.scoring.wiring import Wiring
from socialddm.rules.model import Model
from socialddm.rules.state import fresh_blocks

_NO_TRACE = Trace(np.empty((0, 0)), np.empty((0, 0)), np.empty(0))


@dataclass(frozen=True)
class Surface:
    model: Model
    data: Data
    wiring: Wiring
    highest_reward: float

    def __len__(self) -> int:
        return len(self.data.first_run) - 1

    def __call__(
        self, units: np.ndarray, candidates: np.ndarray, trace: Trace = _NO_TRACE
    ) -> np.ndarray:
        """The log-likelihood of each unit under its row, or rows, of coefficients.

        `candidates` is units x ... x coefficients. Many rows for each unit run fastest.
        """
        shape = candidates.shape[:-1]
        flat = np.ascontiguousarray(candidates.reshape(-1, candidates.shape[-1]), float)
        totals = np.empty(len(flat))
        compiled = engine(self.model, self.data.rows["arms"].shape[1])
        state = fresh_blocks(compiled.record, 1, highest_reward=self.highest_reward)
        each = np.repeat(units, int(np.prod(shape[1:]))).astype(np.int64, copy=False)
        with explaining_compile_errors(self.model.name):
            compiled.run(state, self.data, self.wiring, each, flat, totals, trace)
        return totals.reshape(shape)

    def trace(self, coefficients: np.ndarray, owners: np.ndarray | None = None) -> Trace:
        """Values, probabilities and log-likelihoods, given a row of coefficients for each unit.

        Each row's come from the unit that scores it, or from the one that `owners` names.
        """
        owners = self.data.scored_in if owners is None else owners
        whole = self._filled_trace(np.nan)
        for unit in range(len(self)):
            part, span = self.part(range(unit, unit + 1)), self._span(range(unit, unit + 1))
            own, mine = part._filled_trace(0.0), owners[span] == unit
            part(np.zeros(1, int), coefficients[unit : unit + 1], own)
            for kept, found in zip(whole[:3], own[:3], strict=True):
                kept[span][mine] = found[mine]
        whole.log_likelihoods[self.data.scored_in < 0] = np.nan
        return whole

    def seeing(self, rows: np.ndarray) -> "Surface":
        """The same units, on a copy of the rows with other sights."""
        return replace(self, data=self.data._replace(rows=rows))

    def part(self, units: range) -> "Surface":
        """Some consecutive units, renumbered from 0, with only the rows that they need."""
        data, span = self.data, self._span(units)
        first_run = data.first_run[units.start : units.stop + 1]
        runs = data.runs[first_run[0] : first_run[-1]] - span.start
        scored_in = data.scored_in[span] - units.start
        part = Data(
            data.rows[span], data.covariates[span], scored_in, runs, first_run - first_run[0]
        )
        return replace(self, data=part)

    @property
    def lengths(self) -> np.ndarray:
        """How many rows one candidate of each unit runs through."""
        ends = np.append(0, np.diff(self.data.runs)[:, 0].cumsum())
        return np.diff(ends[self.data.first_run])

    def _span(self, units: range) -> slice:
        runs = self.data.runs[self.data.first_run[units.start] : self.data.first_run[units.stop]]
        return slice(runs.min(), runs.max())

    def _filled_trace(self, value: float) -> Trace:
        shape = self.data.rows["arms"].shape
        return Trace(np.full(shape, value), np.full(shape, value), np.full(shape[0], value))
