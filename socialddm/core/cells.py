"""Cells of text, and the names, labels and numbers that people spell in them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

TEXT = "string[pyarrow]"
NO_VALUE = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "--", "–", "—", ".", "[]")
BLANK = "blank"  # the level of the rows that have no value in a column
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,17})")
_SPACERS = "[ '’\u00a0\u202f]"


def plain_name(name: object) -> str:
    """A column's name without letter case, spaces or punctuation: 'Subj. ID' is 'subjid'."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def tidy(value: object) -> str:
    """A label as text, without stray spaces, and with 3.0 and 3.0E+00 as 3."""
    text = unicodedata.normalize("NFC", " ".join(str(value).split()))
    if re.fullmatch(r"-?[0-9]{1,15}\.0+|-?[0-9](\.[0-9]+)?[eE]\+0?[0-9]", text):
        return str(float(text)).removesuffix(".0")
    return text


def key(value: object) -> str:
    """What two spellings of one label share."""
    text = tidy(unicodedata.normalize("NFKC", str(value))).casefold()
    return text.rstrip(".") or text


def level_name(values: Iterable[object], columns: Iterable[object]) -> str:
    """What to call one level of some columns. Words explain themselves, but numbers do not."""
    return ", ".join(
        value
        if isinstance(value, str) and value[:1].isalpha()
        else f"{column} {BLANK if pd.isna(value) else tidy(value)}"
        for value, column in zip(values, columns, strict=True)
    )


def is_empty(text: pd.Series) -> pd.Series:
    """Which cells are blank, or say that they have no value."""
    return text.str.lower().isin(NO_VALUE)


def numbers_in(text: pd.Series) -> np.ndarray:
    """The cells as floats, NaN where a cell is no number."""
    numeric = text.where(text.str.fullmatch(NUMBER))
    return numeric.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)


def typed(text: pd.Series) -> pd.Series:
    """A column as numbers or truth values, if all of it is; blanks become missing."""
    filled = text[~is_empty(text)]
    # Padded and very long numbers are names, which arithmetic would spoil.
    if _all_match(filled, NUMBER) and not filled.str.fullmatch(r"0\d+|\d{16,}").any():
        whole = len(filled) == len(text) and _all_match(filled, r"[+-]?\d{1,15}")
        return pd.Series(numbers_in(text), text.index).astype(int if whole else float)
    if _all_match(text, "(?i:true|false)"):
        return (text.str.lower() == "true").astype(bool)
    return text.astype(str).where((text != "").to_numpy(bool))


def respelt(text: pd.Series, decimal_comma: bool) -> pd.Series:
    """A column of numbers with decimal points and no thousands marks; other columns unchanged.

    The whole column decides what a mark means. Where it cannot, as with 1,234 alone,
    `decimal_comma` does if it is true. Otherwise the text is left for its reader to refuse.
    """
    oddities = f"[,−]|{_SPACERS}" + (r"|\." if decimal_comma else r"|^[1-9]\d?\.\d{3}$")
    if not pd.Series(text.unique()).str.contains(oddities).any():
        return text
    numeric = text.str.fullmatch(rf"[+−-]?(?:[\d.,]|{_SPACERS}\d{{3}})+(?:[eE][+-]?\d+)?")
    if not numeric.any():
        return text
    cells = text[numeric]
    cells = cells.str.replace("−", "-").str.replace(_SPACERS, "", regex=True)
    for thousands, decimal in (",.", ".,"):
        if _marks_thousands(cells, thousands, decimal):
            cells = cells.str.replace(thousands, "").str.replace(decimal, ".")
            break
    else:
        if decimal_comma or not _all_match(cells[cells.str.contains(",")], _grouped(",", ".")):
            cells = cells.str.replace(",", ".")
    return text.mask(numeric, cells.where(cells.str.fullmatch(NUMBER), text[numeric]))


def _marks_thousands(cells: pd.Series, mark: str, decimal: str) -> bool:
    has_mark = cells.str.contains(mark, regex=False)
    marked = cells[has_mark]
    if marked.empty or not _all_match(marked, _grouped(mark, decimal)):
        return False
    if marked.str.contains("[.,].*[.,]").any():
        return True
    # Beside 652 and 980, 1,655 is a thousand and more.
    return cells[~has_mark & cells.str.fullmatch(r"[+-]?[1-9]\d\d")].nunique() >= 2


def _grouped(mark: str, decimal: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{decimal}]\d+)?"


def _all_match(text: pd.Series, pattern: str) -> bool:
    return bool(text.head(20).str.fullmatch(pattern).all() and text.str.fullmatch(pattern).all())
