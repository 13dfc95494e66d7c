"""What a run returns, and how it is saved and loaded."""

import logging
from collections.abc import Iterable
from functools import cached_property, partial
from html import escape
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from socialddm.core.errors import InputError, folder_path, listed, unknown
from socialddm.core.workers import map_tasks
from socialddm.study import presenting, room, storage
from socialddm.study.folder import REPORT, Folder, writing
from socialddm.study.manifest import recalled
from socialddm.study.scenario import Condition
from socialddm.study.tables import stacked, to_arrow, to_parquet
from socialddm.study.tasks import Part, Small

logger = logging.getLogger("socialddm")


class Result:
    """A scenario's tables, as attributes. Each is built on first use."""

    def __init__(
        self,
        about: dict[str, Any],
        small: dict[str, Small],
        large: dict[str, list[Part]],
        conditions: tuple[Condition, ...] | None = None,
        folder: Folder | None = None,
    ) -> None:
        self.about = about  # what was run, as in the manifest
        self.name: str = about["name"]
        self.tables = (*small, *large)
        self._small, self._large, self._folder = small, large, folder
        if conditions is not None:
            self.conditions = conditions

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """Each condition's `label`, swept `values` and settings (`kind`)."""
        return recalled(self.about)

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("tables", ()):
            raise AttributeError(f"{unknown('table', name, vars(self).get('tables', ()))}")
        if name in self._small:
            return vars(self).setdefault(name, self._small[name]())
        if self._folder:
            remedy = f"Read {self._folder.path / name}.parquet a part at a time."
            room.check_memory(name, self._folder.manifest["tables"][name]["rows"], remedy)
        parts = map_tasks(lambda part: part(), self._large[name], None, f"Building {name}")
        return vars(self).setdefault(name, stacked(list(parts)))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def replay(self, number: Any = 0, *, finish: bool = True) -> Any:
        """One group or run, numbered as in the tables, as a Mesa model.

        It is played to its end, unless you would rather step it yourself.
        """
        is_whole = isinstance(number, Real) and number % 1 == 0
        for condition in self.conditions:
            kind, first = condition.kind, condition.first_unit
            if is_whole and 0 <= int(number) - first < kind.units:
                model = kind.mesa_model(int(number) - first)
                model.first_unit = first
                return model.finish() if finish else model
        last = first + kind.units - 1
        raise InputError(f"There is no {kind.unit} {number!r}. They run from 0 to {last}.")

    def report(self) -> str:
        """A self-contained page of the summary and the figures, as HTML."""
        if self._folder and (self._folder.path / REPORT).exists():
            return (self._folder.path / REPORT).read_text("utf-8")
        return presenting.page(self)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the tables, the report and a manifest into a folder."""
        path = folder_path(folder)
        if self._folder and path.resolve() == self._folder.path.resolve():
            raise InputError(f"This result is already saved in {path}, and reads its rows there.")
        report = self.report()
        saved = create_folder(path, self.about, self.tables, overwrite)
        with writing(path, " The result is unharmed; save it somewhere else."):
            for name, parts in self._large.items():
                if name in vars(self):  # built, and perhaps added to
                    parts = [partial(to_arrow, vars(self)[name])]
                encoded = map_tasks(lambda part: to_parquet(part()), parts, None, f"Saving {name}")
                for number, data in enumerate(encoded):
                    saved.write(f"{name}.parquet", data, part=number)
            small = {name: getattr(self, name) for name in self._small}
            storage.finish(saved, small, list(self._large))
            saved.write(REPORT, report.encode())
        return path

    def __repr__(self) -> str:
        table = presenting.overview(self).to_string(index=False, max_rows=30)
        return f"{self.name}: {presenting.extent(self)}\n{table}\nTables: {listed(self.tables)}"

    def _repr_html_(self) -> str:
        return (
            f"<p><b>{escape(self.name)}</b>: {escape(presenting.extent(self))}</p>"
            f"{presenting.overview(self).to_html(index=False, max_rows=30, border=0)}"
            f"<p>Tables: {escape(listed(self.tables))}</p>"
        )


def load(folder: str | PathLike[str]) -> Result:
    """Open a results folder. Its large tables are read on first use."""
    saved = open_folder(folder_path(folder).absolute())
    if not saved.manifest["finished"]:
        raise InputError(f"{folder} is unfinished. Give the same run command with --resume.")
    return Result(saved.manifest["run"], *storage.stored(saved), folder=saved)


def open_folder(path: Path) -> Folder:
    """A folder that holds a run."""
    folder = Folder.open(path)
    if "run" not in folder.manifest:
        raise InputError(f"{path} holds results, but not those of a scenario.")
    return folder


def create_folder(
    path: Path, about: dict[str, Any], tables: Iterable[str], overwrite: bool
) -> Folder:
    """A folder for a run, with a warning of what its manifest cannot hold."""
    folder = Folder.create(path, {"run": about}, tables, overwrite)
    if about["unrecorded"]:
        logger.warning(
            "The manifest cannot record the Python objects given for %s. The tables are complete; "
            "keep your code to run the scenario again.",
            listed(about["unrecorded"]),
        )
    return folder
