"""The stimulus, the game and the feedback condition."""

import numpy as np
import pandas as pd

from socialddm.core.cells import NO_VALUE, TEXT, is_empty, key, numbers_in, plain_name
from socialddm.core.errors import InputError, listed
from socialddm.likelihood.reading.draft import Draft
from socialddm.likelihood.reading.labels import as_labels, labelled, recoded
from socialddm.likelihood.reading.roles import ACCURACIES, STIMULI, free_columns
from socialddm.rules import sight

FEEDBACK = pd.Index(list(sight.FEEDBACK))


def sort_out_feedback(draft: Draft) -> None:
    """Many labs call the reward 'feedback'. Such a column is not the feedback condition."""
    if not draft.has("feedback") or "feedback" in draft.stated:
        return
    column = draft.column("feedback")
    values = pd.Series(column.dropna().unique()).astype(TEXT).str.strip().str.lower()
    if values.isin(FEEDBACK[1:]).any() or (values.size and (values == "none").all()):
        return
    names = draft.roles.pop("feedback")
    is_number = np.isfinite(numbers_in(values))
    is_numeric = is_number.any() and (is_number | is_empty(values).to_numpy(bool)).all()
    if is_numeric and not draft.has("reward") and "reward" not in draft.stated:
        draft.roles["reward"] = names
    else:
        draft.notes.append(
            f"The column '{names[0]}' does not hold {listed(FEEDBACK, 'or')}, "
            "so it is not taken as what people saw of each other."
        )


def read_conditions(draft: Draft) -> None:
    """Make `stimulus`, `game`, `feedback` and `allocation`, where there are such columns."""
    if "stimulus" not in draft.roles:
        draft.roles["stimulus"] = _find_stimulus(draft)
    if draft.has("stimulus"):
        draft.clean["stimulus"] = _stimuli(draft, draft.roles["stimulus"][0])
    if draft.has("game"):
        draft.clean["game"] = labelled(draft.column("game"))
    if draft.has("feedback"):
        draft.clean["feedback"] = recoded(labelled(draft.column("feedback")), FEEDBACK)
        draft.refuse(
            draft.clean["feedback"].codes < 0,
            f"the feedback must be {listed(FEEDBACK, 'or')}, not 'VALUE'. If this column is "
            "something else, use --column feedback=none.",
            draft.column("feedback"),
        )
    if draft.has("allocation"):
        draft.clean["allocation"] = draft.numbers(draft.roles["allocation"][0])


def _stimuli(draft: Draft, name: str) -> pd.Categorical:
    """Stimuli, spelt as the arms are if they are the arms."""
    labels = labelled(draft.source[name])
    arms = draft.clean["choice"].categories
    if len(labels.categories) > 100:
        return labels
    names = [label for label in labels.categories if key(label) not in set(NO_VALUE) - {"none"}]
    is_arms = {key(label) for label in names} <= {key(arm) for arm in arms}
    return recoded(labels, arms if is_arms else as_labels(names))


def _find_stimulus(draft: Draft) -> list[str]:
    """A column that says which response was right, and not the item or its difficulty."""
    found = free_columns(draft, STIMULI)
    if "stimulus" in found and (draft.earlier or not draft.is_file):
        return ["stimulus"]
    if not draft.has("choice") or plain_name(draft.roles["choice"][0]) in ACCURACIES:
        return []
    named = [name for name in found if plain_name(name) == "stimulus"]
    fitting = [name for name in found if _points_to_a_response(draft, name)]
    if len(fitting) > 1 and not set(named) & set(fitting):
        raise InputError(
            f"{draft.name}: the columns {listed(map(repr, fitting))} could each be the stimulus. "
            "Choose one with --column stimulus=NAME."
        )
    if found and not (fitting or named):
        draft.notes.append(
            f"The column '{found[0]}' is not taken as the stimulus, since it does not have two "
            "values that favour opposite responses. If it is, use --column stimulus=NAME."
        )
    return ([name for name in named if name in fitting] or fitting or named)[:1]


def _points_to_a_response(draft: Draft, name: str) -> bool:
    stimuli, choice = _stimuli(draft, name), draft.clean["choice"]
    if len(stimuli.categories) != 2 or len(choice.categories) != 2:
        return False
    if stimuli.categories.equals(choice.categories) and choice.categories.dtype != "int64":
        return True
    answered = choice.codes >= 0
    leanings = [(2.0 * choice.codes[answered & (stimuli.codes == s)] - 1).sum() for s in (0, 1)]
    return bool(leanings[0] * leanings[1] < 0)
