"""Try an experiment on simulated people, to compare ways of choosing its designs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.draws import derive, named, root
from socialddm.core.errors import InputError, unknown
from socialddm.core.tallies import describe, tally
from socialddm.design.experiment import Experiment
from socialddm.design.fields import Array, Fields
from socialddm.design.priors import Priors


@dataclass(frozen=True)
class Simulation:
    """`history` has the `truth` and the posterior by method, person, trial and parameter."""

    history: pd.DataFrame

    @property
    def estimates(self) -> pd.DataFrame:
        """The history's rows for each person's last trial."""
        last = self.history.drop_duplicates(["method", "person", "parameter"], keep="last")
        return last.reset_index(drop=True)

    def summary(self) -> pd.DataFrame:
        """By parameter and method: `rmse`, the mean posterior `sd`, `coverage` and `trials`.

        `coverage` is the share of people whose 95% interval holds the truth.
        """
        last = self.estimates
        measures = last[["parameter", "method"]].assign(
            rmse=(last["mean"] - last.truth) ** 2,
            sd=last.sd,
            coverage=last.truth.between(last.low, last.high),
            trials=last.trial,
        )
        means = measures.groupby(["parameter", "method"], sort=False).mean()
        return means.assign(rmse=np.sqrt(means.rmse)).loc[last.parameter.unique()]

    def trials_saved(self) -> pd.DataFrame:
        """How many more trials each method took than adaptive designs did, with a 95% interval."""
        trials = self.history.groupby(["method", "person"], sort=False).trial.max().unstack(0)
        return describe(tally(trials.drop(columns="adaptive").sub(trials.adaptive, axis=0)))

    def __repr__(self) -> str:
        return f"{self.history.person.nunique()} simulated people\n{self.summary()}"


def simulate(
    experiment: Experiment,
    people: int = 100,
    *,
    sequences: Mapping[str, pd.DataFrame] | None = None,
    population: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> Simulation:
    """Run the same simulated people through adaptive designs, random ones and any fixed ones.

    Args:
        experiment: It needs `max_trials`. It is copied from its start, and left as it is.
        sequences: Fixed designs by name, each a table to be shown in order.
        population: True values or distributions, for parameters that do not follow their priors.
    """
    if not isinstance(experiment, Experiment):
        raise InputError("simulate takes an Experiment, such as delay_discounting(max_trials=20).")
    if not isinstance(seed, Integral):
        raise InputError(f"seed must be a whole number, not {seed!r}.")
    if not isinstance(people, Integral) or people < 1:
        raise InputError(f"people must be a whole number, 1 or more, not {people!r}.")
    if experiment._options.max_trials is None:
        raise InputError("To be simulated, an experiment needs max_trials.")
    if sequences is not None and not _named(sequences):
        raise InputError("Give sequences as {name: table}, under names of your own.")
    fixed = {
        name: [experiment._table.checked(row) for row in pd.DataFrame(table).to_dict("records")]
        for name, table in (sequences or {}).items()
    }
    key, histories = root(int(seed)), []
    truths = _truths(experiment._priors, population or {}, people, named(key, "truth"))
    for method in ["adaptive", "random", *fixed]:
        for person, truth in enumerate(truths.T):
            own = derive(key, person)
            run = experiment._restarted(named(own, "experiment"))
            rng = np.random.default_rng(named(own, "responses"))
            for design in _designs(run, method, fixed.get(method, [])):
                run._answer(design, truth[:, None], rng)
            history = run.history
            history.insert(2, "truth", np.resize(truth, len(history)))
            history.insert(0, "person", person + 1)
            history.insert(0, "method", method)
            histories.append(history)
    return Simulation(pd.concat(histories, ignore_index=True))


def _named(sequences: Any) -> bool:
    return isinstance(sequences, Mapping) and not {"adaptive", "random"} & set(sequences)


def _designs(run: Experiment, method: str, sequence: Sequence[Fields]) -> Iterator[Fields]:
    rest = iter(sequence)
    while not run._finished():
        design = run.next_design() if method == "adaptive" else next(rest, None)
        if method == "random":
            design = run._table.design(run._rng("random").choice(np.flatnonzero(run._open)))
        if design is None:
            return
        yield design


def _truths(priors: Priors, population: Mapping[str, Any], people: int, key: int) -> Array:
    scores = np.random.default_rng(key).standard_normal((people, len(priors.names))).T
    truths = priors.values(scores)
    for name, truth in population.items():
        if name not in priors.names:
            raise unknown("parameter", name, priors.names)
        row = priors.names.index(name)
        truths[row] = (
            truth if isinstance(truth, Real) else Priors({name: truth}).values(scores[[row]])
        )
    return truths
