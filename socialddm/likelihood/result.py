"""What `fit` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.errors import InputError, counted, expect
from socialddm.likelihood.pooling.differences import differences
from socialddm.likelihood.pooling.population import Pooled
from socialddm.likelihood.scoring.problem import Problem, Units


@dataclass(frozen=True, repr=False)
class Fit:
    """A fitted model."""

    estimates: pd.DataFrame  # a row for each fit
    pooling: str
    problem: Problem
    units: Units
    coefficients: np.ndarray  # a row for each unit, with numbers where estimates are missing
    by: Sequence[Any] = ()
    pooled: Pooled | None = None

    @property
    def model(self) -> str:
        return self.problem.name

    @property
    def notes(self) -> list[str]:
        """How the data were read, coded and selected, and whether the fit failed to converge."""
        return [*self.problem.trials.attrs.get("notes", ()), *self.problem.notes, *self.doubts]

    @property
    def doubts(self) -> list[str]:
        """Why the fit has not converged, if it has not."""
        if self.pooled:
            return self.pooled.doubts
        failed = self.estimates["note"].str.contains("did not converge").sum()
        return [f"{failed:,} of the fits have not converged: see their notes."] if failed else []

    @property
    def converged(self) -> bool:
        return not self.doubts

    @property
    def log_likelihood(self) -> float:
        return float(self.estimates["log_likelihood"].sum())

    @cached_property
    def social(self) -> pd.DataFrame:
        """A row for each social part: its gain, its gain with shuffled groups, and p."""
        from socialddm.likelihood.shuffling.social import shuffle_test

        return shuffle_test(self)

    @cached_property
    def by_trial(self) -> pd.DataFrame:
        """For each row of the trials: values, prediction error, probabilities and standing."""
        from socialddm.likelihood.predicting.by_trial import trial_table

        return trial_table(self)

    @cached_property
    def population(self) -> pd.DataFrame:
        """Each parameter's mean and spread over people, with 95% intervals."""
        return self._pooled("population").population()

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Population means compared between the levels of `by`, and of each `parameter:column`."""
        return differences(self._pooled("differences"))

    @property
    def ibic(self) -> float:
        """The integrated BIC (Huys et al. 2011), which counts a mean and a spread as parameters."""
        k = 2 * np.count_nonzero(self._pooled("ibic").counts)
        return float(k * np.log(self.units.sizes.sum()) - 2 * self.estimates["log_evidence"].sum())

    @property
    def criterion(self) -> tuple[str, float]:
        """The name and value of the score by which models are ranked."""
        return ("iBIC", self.ibic) if self.pooled else ("BIC", float(self.estimates["bic"].sum()))

    def __repr__(self) -> str:
        table = self.overview.to_string(index=False, max_rows=30, float_format="{:.4g}".format)
        return "\n".join([self._headline, *self.doubts, table])

    def _repr_html_(self) -> str:
        table = self.overview.to_html(
            index=False, max_rows=30, border=0, float_format="{:.4g}".format, na_rep=""
        )
        doubts = "".join(f"<p><b>{escape(doubt)}</b></p>" for doubt in self.doubts)
        return f"<p>{escape(self._headline)}</p>{doubts}{table}"

    @property
    def _headline(self) -> str:
        pooling = {"none": "no"}.get(self.pooling, self.pooling)
        choices, (name, score) = counted(self.units.sizes.sum(), "choice"), self.criterion
        return f"{self.model}, with {pooling} pooling: {choices}, {name} {score:,.1f}"

    @property
    def overview(self) -> pd.DataFrame:
        if not self.pooled:
            return self.estimates.drop(columns=["k", "aic", "bic"])
        return self.population.drop(
            columns=["link", "mean", "mean_se", "spread", "spread_low", "spread_high"]
        )

    def _pooled(self, wanted: str) -> Pooled:
        if self.pooled is None:
            raise NotPooledError(f'Only a fit with pooling="partial" has {wanted}.')
        return self.pooled


class NotPooledError(InputError, AttributeError):
    """Also an AttributeError, so that `hasattr(fit, "population")` works."""


def expect_fit(fit: object) -> None:
    expect(fit, Fit, 'a fit, such as socialddm.fit(trials, "td")')
