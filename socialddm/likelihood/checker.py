"""Test a part as the engines will use it."""

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from socialddm.bandit.ensemble import simulate
from socialddm.bandit.model import GroupBandit
from socialddm.bandit.settings import BanditSettings
from socialddm.core.draws import derive, root
from socialddm.core.errors import InputError
from socialddm.likelihood.fitting import log_likelihood
from socialddm.rules.model import Model, find_part
from socialddm.rules.parameters import Parameter
from socialddm.rules.part import Formula, Part
from socialddm.rules.state import Me

_ARMS = ["A", "B"]
_TRIALS = 30


def check_part(*parts: Callable[..., Any] | str, **parameters: float) -> None:
    """Raise an `InputError` that says what is wrong with a part, or with several joined.

    A part must give finite numbers, also at the bounds that a fit searches; change nothing and
    draw nothing; compile; choose alike in Mesa and in the ensemble; and be scored by the
    likelihood as it was simulated. Parameters that are not given take middling values.
    """
    found = [find_part(part if isinstance(part, str) else part.__name__) for part in parts]
    stages = {part.stage for part in found}
    names = [part.name for part in found] + ["td"] * ("learning" not in stages)
    model = Model("+".join(names + ["ddm"] * ("head_start" in stages and "choice" not in stages)))
    kinds = model.parameters(_ARMS)
    values = {name: _middling(kind) for name, kind in kinds.items()} | parameters
    for name, kind in kinds.items():
        if any(model.slots(_ARMS)[name][0] in part.parameters for part in found):
            for bound in kind.search_bounds:
                _play(model, values | {name: bound}, f" when {name} is {bound:g}", trials=4)
    group, expected = _play(model, values, "", _TRIALS)
    if model.timed:
        _check_timing(model.at("choice")[0], group.players[0].mind)

    compiled = simulate(group.settings, np.zeros(1, int))
    if not np.array_equal(compiled.choices, group.record().choices):
        raise InputError(
            f"{model.name} chooses differently when compiled. Does it use whole numbers that "
            "overflow, or anything that changes between calls?"
        )
    scored = log_likelihood(
        compiled.trials().drop(columns="deadline", errors="ignore"), model.name, **values
    )
    exact = not (model.hides_an_arm or "highest_reward" in model.reads or values.get("lapse"))
    if not math.isfinite(scored) or (exact and not math.isclose(scored, expected, rel_tol=1e-8)):
        raise InputError(
            f"The likelihood of {model.name}'s own choices is {scored:.6f}, where the simulation "
            f"gives {expected:.6f}. Does it read a field that the manual does not list?"
        )


def _middling(kind: Parameter) -> float:
    if kind.default is not None:
        return kind.default
    knee = min(kind.knee, 1e6)
    low, high = np.arcsinh(np.array(kind.search_bounds) / knee)
    return float(knee * np.sinh(low + 0.6 * (high - low)))


def _play(
    model: Model, values: dict[str, float], when: str, trials: int
) -> tuple[GroupBandit, float]:
    """Step a group in Mesa, trying every formula on the way. Also return the log-likelihood."""
    keys = {"agents": [{"model": model} | values], "trials": trials, "deadline": None}
    group, total = GroupBandit(BanditSettings.checked(keys)), 0.0

    def watch(agent: Any) -> None:
        choose = agent.choose

        def checked_choice() -> int:
            nonlocal total
            choice = choose()
            total += agent.rule.score(agent.mind, choice, agent.mind.rt)
            return choice

        agent.choose = checked_choice

    for agent in group.players:
        watch(agent)
    while group.running:
        for part in model.parts:
            for formula in filter(None, [part.formula, part.companions.get("memory")]):
                if group.trial < 2 or not model.timed or part.stage != "choice":
                    _try(part, formula, group.players[group.trial % 5].mind, when)
        try:
            group.step()
        except (ArithmeticError, ValueError, AttributeError, TypeError) as error:
            raise InputError(f"{model.name} fails{when}: {error!r}") from None
    return group, total


def _try(part: Part, formula: Formula, me: Me, when: str) -> None:
    name, trial = formula.__name__, copy.deepcopy(me)
    try:
        first, again = ([formula(arm.p, arm, trial) for arm in trial.arms] for _ in range(2))
    except Exception as error:
        raise InputError(f"{name} fails{when}: {error!r}") from None
    if repr(trial) != repr(me):
        raise InputError(f"{name} changes p, arm or me. A part may only read them.")
    pair = part.stage == "mixture"
    numbers = np.array(first, object)
    if numbers.shape != (2, 2)[: 1 + pair] or not all(
        isinstance(x, int | float | np.number) for x in numbers.flat
    ):
        raise InputError(
            f"{name} must return {'two numbers' if pair else 'a number'}, not {first[0]!r}."
        )
    if not np.isfinite(numbers.astype(float)).all():
        raise InputError(f"{name} returns {first}{when}. It must return finite numbers.")
    if first != again:
        raise InputError(f"{name} gives two answers to one question. For chance, read arm.drawn.")
    if pair and not 0 <= first[0][0] == first[1][0] <= 1:
        raise InputError(
            f"The first number of {name} must be one probability, the same for each arm."
        )


def _check_timing(part: Part, me: Me) -> None:
    """The sampler, the density and the survival must describe one distribution."""
    from scipy.stats import kstest  # slow to import

    sample, density, survival = (
        part.companions[n] for n in ("sample", "log_density", "log_survival")
    )
    p = me.arms[0].p
    times = np.array([sample(p, me, derive(root(0), draw))[1] for draw in range(200)])
    if kstest([math.exp(survival(p, me, rt)) for rt in times], "uniform").pvalue < 1e-6:
        raise InputError(f"The times that {part.name} samples do not follow its log_survival.")
    for rt in np.quantile(times, [0.2, 0.5, 0.8]):
        step = 1e-5 * rt
        fall = (math.exp(survival(p, me, rt - step)) - math.exp(survival(p, me, rt + step))) / (
            2 * step
        )
        if not math.isclose(
            fall, sum(math.exp(density(p, me, k, rt)) for k in range(2)), rel_tol=1e-3
        ):
            raise InputError(
                f"The log_density of {part.name} does not agree with its log_survival."
            )
