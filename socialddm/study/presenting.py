"""A result for people to read: a short table, and the report."""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from socialddm import plots
from socialddm.core.errors import listed
from socialddm.plots.report import Panel, Section, cell, in_words, report
from socialddm.study.manifest import leaves
from socialddm.study.sweep import shown

if TYPE_CHECKING:
    from socialddm.study.result import Result


def extent(result: "Result") -> str:
    """How much was simulated, in a sentence."""
    about = result.about
    units = sum(condition["units"] for condition in about["conditions"])
    count = len(about["conditions"])
    conditions = f" in {count:,} conditions" if count > 1 else ""
    return f"{units:,} simulated {about['unit']}{'s' * (units != 1)}{conditions}."


def row_keys(result: "Result") -> list[str]:
    """The columns that tell the summary's rows apart."""
    cells = result.about["cells"]
    return cells if cells and len(result.about["conditions"]) == 1 else ["condition", *cells]


def overview(result: "Result") -> pd.DataFrame:
    """Each condition's headline measures, with the margins of their 95% intervals, as text."""
    summary = result.summary
    columns = {key: summary[key].astype(str).tolist() for key in row_keys(result)}
    for name in _headline(result):
        ends = (summary.get(f"{name}_{end}", summary[name]) for end in ("low", "high"))
        columns[name] = list(map(_with_margin, summary[name], *ends))
    return pd.DataFrame(columns)


def page(result: "Result") -> str:
    """The report, as HTML."""
    about, first = result.about, result.conditions[0]
    settings = [
        f"{key} = {shown(value)[:500]}"
        for key, value in leaves(about["conditions"][0]["settings"])
        if value is not None
    ]
    notes = [f"The engine was '{about['engine']}'."]
    if len(result.conditions) > 1:
        notes.append(f"These are the settings of '{first.label}'; manifest.json has the others.")
    if about["unrecorded"]:
        notes.append(f"Python objects, not recorded, were given for {listed(about['unrecorded'])}.")
    sections = [
        Section("", about["description"]),
        Section("Summary", f"{extent(result)} Margins are 95% intervals.", [overview(result)]),
        Section("Figures", panels=list(type(first.kind).panels(result))),
        Section("Across conditions", panels=list(_sweep_panels(result))),
        Section("All measures", tables=[result.summary], folded=True),
        Section("Settings", " ".join(notes), code="\n".join(settings), folded=True),
    ]
    return report(in_words(result.name), [s for s in sections if s.text or s.tables or s.panels])


def _sweep_panels(result: "Result") -> Iterator[Panel]:
    if len(result.conditions) == 1:
        return
    by_label = {condition.label: condition for condition in result.conditions}
    conditions = [by_label[label] for label in result.summary["condition"]]
    # The swept values come from the conditions, as a measure may have the name of a key.
    levels = {
        f"{key} as set" if key in _headline(result) else key: [c.values[key] for c in conditions]
        for key in result.about["swept"]
    }
    levels["condition"] = [condition.name for condition in conditions]
    levels |= {key: result.summary[key].tolist() for key in reversed(result.about["cells"])}
    keys = [key for key, values in levels.items() if len(set(values)) > 1]
    for measure in _headline(result):
        if not keys or result.summary[measure].nunique() < 2:
            continue
        rows = result.summary.filter([measure, f"{measure}_low", f"{measure}_high"]).assign(
            **levels
        )
        caption = "With 95% intervals." if len(keys) == 1 and f"{measure}_low" in rows else ""
        if len(keys) > 2:
            rows = rows.groupby(keys[:2], sort=False, as_index=False)[[measure]].mean()
            caption = f"Averaged over {listed(keys[2:])}."
        title = in_words(f"{measure} by {listed(keys[:2])}")
        yield Panel(title, caption, partial(plots.sweep, rows, measure, *keys[:2]))


def _headline(result: "Result") -> list[str]:
    return [name for name in result.about["headline"] if name in result.summary]


def _with_margin(mean: float, low: float, high: float) -> str:
    margin = max(high - mean, mean - low) if pd.notna([mean, low, high]).all() else 0
    if not 1e-6 * abs(0 if pd.isna(mean) else mean) < margin < math.inf:
        return cell(mean)
    decimals = max(0, 1 - math.floor(math.log10(margin)))
    return f"{mean:.{decimals}f} ± {margin:.{decimals}f}"
