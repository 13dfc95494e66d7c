"""Which choice is a timed model's upper boundary, and which stimulus drives toward it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.cells import key, plain_name
from socialddm.core.errors import InputError, listed, unknown
from socialddm.likelihood.reading.roles import ACCURACIES
from socialddm.likelihood.scoring.coding import Coded
from socialddm.likelihood.scoring.terms import Effect, column_named
from socialddm.rules.state import MISSED

# The usual upper boundaries, each with its opposite.
_PAIRS = {"upper": "lower", "correct": "error", "true": "false", "yes": "no", "1": "0"}
_OPPOSITES = _PAIRS | {lower: upper for upper, lower in _PAIRS.items()}
_SURE = 3.0  # standard errors


def with_both_choices(trials: pd.DataFrame) -> pd.DataFrame:
    """Someone who never errs has still had two boundaries."""
    arms = trials["choice"].cat.categories
    if len(arms) != 1:
        return trials
    stimuli = set(trials["stimulus"].dropna()) - set(arms) if "stimulus" in trials else set()
    other = _OPPOSITES.get(key(arms[0]), stimuli.pop() if len(stimuli) == 1 else f"not {arms[0]}")
    return trials.assign(choice=trials["choice"].cat.add_categories([other]))


def upper_first(arms: list[Any], upper: Any, learns: bool) -> list[Any]:
    """The arms, with the upper boundary's first. A bandit's keep their order, as in simulation."""
    keys = [key(arm) for arm in arms]
    if upper is not None and key(upper) not in keys:
        raise unknown("choice for the upper boundary,", upper, arms)
    usual = [k for k in keys if k in _PAIRS and (k != "1" or {"0", "-1"} & set(keys))]
    usual += [k for k in keys if f"non{plain_name(k)}" in map(plain_name, keys)]
    top = keys.index(key(upper) if upper is not None else [*usual * (not learns), *keys][0])
    return [arms[top], *arms[:top], *arms[top + 1 :]]


def code_stimulus(coded: Coded, effects: Sequence[Effect]) -> list[str]:
    """Set each row's sign of the drift, and say how."""
    trials, upper = coded.trials, coded.arms[0]
    coded.rows["stimulus"] = 1.0
    if "stimulus" not in trials or trials["stimulus"].isna().all():
        return [f"No stimulus flips the drift: a positive v is toward '{upper}'."]
    codes, levels = pd.factorize(trials["stimulus"], sort=True)
    codes = codes[coded.source]
    unflipped = f"so the stimulus does not flip the drift: a positive v is toward '{upper}'."
    if any(e.parameter == "v" and column_named(trials, e.column) == "stimulus" for e in effects):
        return [f"The model says how v follows the stimulus, {unflipped}"]
    correct = _accuracies(coded)
    if _choices_are_accuracies(coded, correct):
        return [f"The choices say whether each response was correct, {unflipped}"]
    if len(levels) > 2:
        raise InputError(
            f"The stimulus has {len(levels):,} values ({listed(levels, most=5)}), and only two can "
            "flip the drift's sign. Name a column with two by --column stimulus=NAME, or none by "
            "--column stimulus=none, or use the model ddm+v:stimulus or ddm+v~stimulus."
        )
    pairing = _pairing(coded, codes, [key(level) for level in levels], correct)
    if pairing is None:
        return [
            f"Each stimulus mostly gets the same choice, {unflipped} If the choices are not "
            "accuracies, give each stimulus the label of its correct choice."
        ]
    positive, reason, reversed_people = pairing
    signs = np.append(np.where(positive, 1.0, -1.0), np.nan)[codes]
    coded.rows["stimulus"] = np.where(reversed_people[coded.person], -signs, signs)
    toward = (
        f"toward '{coded.arms[0 if up else 1]}' for the stimulus '{level}'"
        for level, up in zip(levels, positive, strict=True)
    )
    notes = [f"A positive v is {listed(toward)}, {reason}."]
    if reversed_people.any():
        notes.append(
            f"For {reversed_people.sum():,} of the {len(reversed_people):,} people it is the other "
            "way round, as their keys were evidently swapped."
        )
    return notes


def _accuracies(coded: Coded) -> np.ndarray | None:
    """+1 for a correct response, -1 for an error and otherwise 0, if a column says which."""
    for name in coded.trials:
        if plain_name(name) in ACCURACIES:
            column = pd.to_numeric(coded.trials[name], errors="coerce").astype(float)
            if column.notna().any() and column.dropna().isin([0, 1]).all():
                return np.nan_to_num(2 * column.to_numpy()[coded.source] - 1)
    return None


def _sides(coded: Coded) -> np.ndarray:
    """+1 for the upper boundary, -1 for the lower and 0 for a missed trial."""
    return np.where(coded.rows["choice"] == MISSED, 0, 1 - 2 * coded.rows["choice"].astype(int))


def _choices_are_accuracies(coded: Coded, correct: np.ndarray | None) -> bool:
    if correct is None:
        return "correct" in map(key, coded.arms)
    agreement = _sides(coded) * correct
    return bool(abs(agreement.sum()) == abs(agreement).sum() > 0)


def _pairing(
    coded: Coded, codes: np.ndarray, levels: list[str], correct: np.ndarray | None
) -> tuple[np.ndarray, str, np.ndarray] | None:
    """Which stimuli call for the upper boundary, how we know, and for whom it is the reverse."""
    arms, nobody = [key(arm) for arm in coded.arms], np.zeros(coded.person.max() + 1, bool)
    is_named = set(levels) <= set(arms)
    by_name = np.array(levels) == arms[0], "as their labels match", nobody
    if len(levels) < 2:
        return by_name if is_named else None
    votes = _sides(coded) * (1 if correct is None else correct)
    cells = [votes * (codes == code) for code in (0, 1)]
    first, second = (np.bincount(coded.person, cell) for cell in cells)
    counts = [np.maximum(np.bincount(coded.person, abs(cell)), 1) for cell in cells]
    # Each person's evidence, in standard errors, that the first stimulus calls for the upper.
    evidence = (first / counts[0] - second / counts[1]) / np.sqrt(1 / counts[0] + 1 / counts[1])
    overall = evidence.sum() / np.sqrt(len(evidence))
    is_numbered = all(arm.lstrip("-").isdecimal() for arm in arms)
    if is_named and not is_numbered and "true" not in arms:
        return by_name

    favourite = arms[0 if votes.sum() > 0 else 1]
    is_one_sided = first @ second > 0
    may_be_accuracy = favourite in ("1", "true", "upper") and "2" not in arms
    is_unrelated = not is_named and np.mean(evidence**2) < 1 + _SURE**2 / np.sqrt(len(evidence))
    is_signed = levels == ["-1", "1"] and abs(overall) > _SURE
    if is_one_sided and (may_be_accuracy or is_unrelated) and not is_signed:
        return None
    # Numbers may match by accident, so clear evidence overrules them.
    if is_named and (evidence * (1 if by_name[0][0] else -1) > -_SURE).all():
        return by_name
    lean = 1 if overall >= 0 else -1
    reason = "judging by the choices" if correct is None else "judging by which were correct"
    is_reversed = lean * evidence < (-_SURE if correct is None else 0)
    return np.array([lean > 0, lean < 0]), reason, is_reversed
