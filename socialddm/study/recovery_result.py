"""What `recover` returns: its tables, its report and its folder."""

from functools import partial
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from socialddm import plots
from socialddm.core.errors import folder_path
from socialddm.plots.report import Panel, Section, report
from socialddm.study.folder import Folder, save_findings, writing
from socialddm.study.manifest import leaves, plain
from socialddm.study.recovery_plan import Design
from socialddm.study.sweep import shown

TABLES = ("estimates", "scores", "tests", "parameters", "confusion", "power")
_MOST_PANELS = 24
_TEXTS = {
    "parameters": "Each agent's estimate against its true value, under the true model.",
    "confusion": "The share of each simulated model's studies in which each fitted model won.",
    "power": "The share of studies in which the shuffle test gave p ≤ 0.05, with a 95% interval. "
    "Where the simulated model lacks the part, these are false positives.",
}


class Recovery:
    """`parameters`, `confusion` and `power` sum up `estimates`, `scores` and `tests`.

    A table is empty if its analysis was not done.
    """

    def __init__(self, designs: list[Design], raw: dict[str, pd.DataFrame]) -> None:
        self.designs = designs
        self.estimates, self.scores, self.tests = (raw.get(n, pd.DataFrame()) for n in TABLES[:3])
        self.parameters = _parameters(self.estimates) if "estimates" in raw else pd.DataFrame()
        self.confusion = _confusion(self.scores) if "scores" in raw else pd.DataFrame()
        self.power = _power(self.tests) if "tests" in raw else pd.DataFrame()

    @property
    def summaries(self) -> dict[str, pd.DataFrame]:
        """The analyses that were done, without a `condition` column if there is only one."""
        tables = {name: getattr(self, name) for name in TABLES[3:] if len(getattr(self, name))}
        if len({design.condition for design in self.designs}) > 1:
            return tables
        return {name: table.drop(columns="condition") for name, table in tables.items()}

    @property
    def notes(self) -> list[str]:
        first = self.designs[0].settings
        notes = [
            f"A simulated study has {first.groups:,} groups of {first.network.size:,}, who play "
            f"{first.trials:,} trials of {first.game.title}"
            + ("." if self.designs[0].condition == "all" else ", in the first condition.")
        ]
        if len(self.scores):
            notes.append(f"Models are ranked by {' or '.join(self.scores['criterion'].unique())}.")
            if failed := (~self.scores["converged"]).sum():
                notes.append(f"{failed:,} of {len(self.scores):,} fits have not converged.")
        if len(self.tests):
            untested = self.tests["note"][self.tests["p"].isna()].value_counts()
            notes += [
                f"{n:,} tests gave no p, and found nothing. {why}" for why, n in untested.items()
            ]
        return notes

    def report(self) -> str:
        """A self-contained page, as HTML."""
        sections = [Section("", " ".join(self.notes))]
        for name, table in self.summaries.items():
            panels = self._panels(name)[:_MOST_PANELS]
            sections.append(Section(name.capitalize(), _TEXTS[name], [table], panels))
        settings = [
            f"{design.model.name}: {key} = {shown(value)[:500]}"
            for design in self.designs
            if design.condition == self.designs[0].condition
            for key, value in leaves(plain(design.settings, "", set()))
            if value is not None
        ]
        return report(
            "Recovery", [*sections, Section("Settings", code="\n".join(settings), folded=True)]
        )

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the tables, the report and a manifest into a folder."""
        path, page = folder_path(folder), self.report()
        about = [
            {"condition": design.condition, "settings": plain(design.settings, "", set())}
            for design in self.designs
        ]
        tables = {name: getattr(self, name) for name in TABLES}
        return save_findings(path, {"recovery": about}, TABLES, tables, page, overwrite)

    def __repr__(self) -> str:
        tables = (
            f"{name.capitalize()}\n{table.to_string(index=False, float_format='{:.3g}'.format)}"
            for name, table in self.summaries.items()
        )
        return "\n\n".join([" ".join(self.notes), *tables])

    def _repr_html_(self) -> str:
        return f"<p>{escape(' '.join(self.notes))}</p>" + "".join(
            f"<p>{_TEXTS[name]}</p>{table.to_html(index=False, border=0, max_rows=60)}"
            for name, table in self.summaries.items()
        )

    def _panels(self, name: str) -> list[Panel]:
        if name == "power":
            return [Panel("Power", "With 95% intervals.", partial(plots.power, self))]
        if name == "confusion":
            return [
                Panel("Confusion", _caption(each), partial(plots.confusion, self, each))
                for each in self.confusion["condition"].unique()
            ]
        return [
            Panel(
                f"{row.parameter} in {row.simulated}",
                _caption(row.condition),
                partial(plots.recovered, self, row.parameter, row.simulated, row.condition),
            )
            for row in self.parameters.dropna(subset="correlation").itertuples()
        ]


def check_folder(path: Path, overwrite: bool) -> None:
    """Refuse, before the work, a folder that could not be written after it."""
    with writing(path):
        Folder.vacant(path, TABLES, overwrite)
        path.mkdir(parents=True, exist_ok=True)


def _caption(condition: str) -> str:
    return "" if condition == "all" else condition


def _parameters(estimates: pd.DataFrame) -> pd.DataFrame:
    def summary(rows: pd.DataFrame) -> dict[str, Any]:
        found = rows.dropna(subset="estimate")
        error = found["estimate"] - found["true"]
        varies = (found[["true", "estimate"]].nunique() > 1).all()
        return {
            "correlation": found["true"].corr(found["estimate"]) if varies else np.nan,
            "bias": error.mean(),
            "rmse": np.sqrt((error**2).mean()),
            "agents": len(rows),
            "missing": len(rows) - len(found),
        }

    return _each(estimates, ["condition", "simulated", "parameter"], summary)


def _confusion(scores: pd.DataFrame) -> pd.DataFrame:
    """Models that tie share the win."""
    study = [scores[name] for name in ("condition", "simulated", "study")]
    best = scores["score"] <= scores["score"].groupby(study).transform("min") + 1e-6
    wins = scores.assign(win=best / best.groupby(study).transform("sum"))
    table = wins.pivot_table("win", ["condition", "simulated"], "fitted", sort=False)
    return table.reset_index().rename_axis(columns=None)


def _power(tests: pd.DataFrame) -> pd.DataFrame:
    def summary(rows: pd.DataFrame) -> dict[str, Any]:
        found = int((rows["p"] <= 0.05).sum())
        low, high = stats.binomtest(found, len(rows)).proportion_ci(method="wilson")
        return {"found": found / len(rows), "low": low, "high": high, "studies": len(rows)}

    return _each(tests, ["condition", "simulated", "fitted", "part"], summary)


def _each(table: pd.DataFrame, keys: list[str], summary: Any) -> pd.DataFrame:
    cells = table.groupby(keys, sort=False)
    return pd.DataFrame(dict(zip(keys, key, strict=True)) | summary(rows) for key, rows in cells)
