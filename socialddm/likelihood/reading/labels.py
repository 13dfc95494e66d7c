"""Labels of people, groups and arms, however they were typed."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from socialddm.core.cells import WHOLE, key, tidy


def labelled(column: pd.Series) -> pd.Categorical:
    """A column as labels in order: integers if all are, else text. Blanks are missing.

    Spellings that differ only in spaces or letter case become the commonest of them.
    The work is done on the distinct values, so a long column costs one pass.
    """
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if is_categorical:
        codes, values = column.cat.codes.to_numpy(), column.cat.categories
    else:
        codes, values = pd.factorize(column, sort=pd.api.types.is_numeric_dtype(column))
    if pd.api.types.is_integer_dtype(values):
        return pd.Categorical.from_codes(codes, values.astype("int64"))
    texts = [tidy(value) for value in values.tolist()]
    keys = [key(text) for text in texts]
    commonest: dict[str, str] = {}
    for at in np.argsort(-np.bincount(codes + 1, minlength=len(texts) + 1)[1:], kind="stable"):
        commonest.setdefault(keys[at], texts[at])
    texts = [commonest[shared] for shared in keys]
    names = list(dict.fromkeys(filter(None, texts)))
    if not is_categorical:
        names = in_order(names)
    places = np.append(pd.Index(names, dtype=object).get_indexer(texts), -1)
    return pd.Categorical.from_codes(places[codes], as_labels(names))


def as_labels(values: Iterable[Any]) -> pd.Index:
    """Integers if every label is one, else text."""
    texts = [tidy(value) for value in values]
    if all(WHOLE.fullmatch(text) for text in texts):
        return pd.Index([int(text) for text in texts], dtype="int64")
    return pd.Index(texts)


def in_order(labels: Iterable[Any]) -> list[Any]:
    """Numbers by size, then words, with 'arm 2' before 'arm 10'."""

    def rank(label: Any) -> tuple[float, str]:
        text = str(label).casefold()
        is_number = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text)
        padded = re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text)
        return float(text) if is_number else np.inf, padded

    return sorted(labels, key=rank)


def recoded(labels: pd.Categorical, names: pd.Index) -> pd.Categorical:
    """The same labels among other categories; one that is not there becomes missing."""
    places = {key(name): at for at, name in enumerate(names)}
    lookup = np.array([*(places.get(key(label), -1) for label in labels.categories), -1])
    return pd.Categorical.from_codes(lookup[labels.codes], names)


def codes_of(*columns: Any) -> np.ndarray:
    """A number for each distinct combination of values, in order of first appearance."""
    return pd.factorize(combined(*columns))[0]


def combined(*columns: Any) -> np.ndarray:
    """An integer for each row, equal where the rows are equal in all these columns."""
    total, size = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        if isinstance(column, pd.Categorical):
            codes, count = column.codes, len(column.categories) + 1
        else:
            codes, values = pd.factorize(column)
            count = len(values) + 1
        if size * count >= 2**62:
            total, size = pd.factorize(total)[0], len(total)
        total *= count
        total += codes
        size *= count
    return total
