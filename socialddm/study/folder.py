"""A folder of results, for a run or anything else.

Its manifest lists each file before that file is written. So we always know which files are ours,
and replace or remove no others.
"""

import json
import platform
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import pandas as pd

import socialddm
from socialddm.core.errors import InputError
from socialddm.core.writing import safe_csv, write_whole
from socialddm.study.tables import to_arrow, to_parquet

FORMAT = 1
MANIFEST, REPORT = "manifest.json", "report.html"
MOST_CSV_ROWS = 100_000


class Folder:
    """Make one with `open` or `create`."""

    def __init__(self, path: Path, manifest: dict[str, Any]) -> None:
        self.path, self.manifest = path, manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        """A folder that we wrote."""
        try:
            manifest = json.loads((path / MANIFEST).read_bytes())
            ours = manifest["program"] == "socialddm" and isinstance(manifest["files"], list)
            newer = manifest["format"] > FORMAT
        except OSError as error:
            raise InputError(f"{path} holds no results: {MANIFEST}: {error.strerror}.") from None
        except (ValueError, LookupError, TypeError):
            ours = False
        if not ours or not all(map(_is_plain_name, manifest["files"])):
            raise InputError(f"{path / MANIFEST} is damaged, or was not written by socialddm.")
        if newer:
            raise InputError(f"{path} was written by a newer socialddm. Upgrade to open it.")
        return cls(path, manifest)

    @classmethod
    def create(
        cls, path: Path, about: Mapping[str, Any], tables: Iterable[str], overwrite: bool = False
    ) -> Self:
        """An unfinished folder for those tables, whose manifest also says `about`."""
        with writing(path):
            old = cls.vacant(path, tables, overwrite)
            path.mkdir(parents=True, exist_ok=True)
            if old.manifest["files"]:
                old.update(finished=False)
                for name in old.manifest["files"]:
                    old.remove(name)
            created = datetime.now(UTC).isoformat()
            stamp = {"program": "socialddm", "format": FORMAT, "created": created}
            folder = cls(path, {**stamp, "versions": _versions(), **about})
            # Of two runs that start at once, only one gets the folder.
            (path / MANIFEST).touch(exist_ok="program" in old.manifest)
            try:
                folder.update(finished=False, files=[])
            except BaseException:
                (path / MANIFEST).unlink()
                raise
        return folder

    @classmethod
    def vacant(cls, path: Path, tables: Iterable[str], overwrite: bool) -> Self:
        """What is at the path now, untouched, provided that those tables may be written there."""
        old = cls.open(path) if (path / MANIFEST).exists() else cls(path, {"files": []})
        if "program" in old.manifest and not overwrite:
            resume = "" if old.manifest.get("finished") else ", finish the run with --resume"
            raise InputError(
                f"{path} already holds results. Choose another folder{resume}, "
                "or replace them with --overwrite (in Python, overwrite=True)."
            )
        for name in [REPORT, *(f"{t}.{form}" for t in tables for form in ("csv", "parquet"))]:
            old._refuse_foreign(name)
        return old

    def holds(self, path: Path) -> bool:
        """Whether a path is among the files that overwriting this folder would remove."""
        own = ((self.path / name).resolve() for name in self.manifest["files"])
        return any(map(path.resolve().is_relative_to, own))

    def update(self, **entries: Any) -> None:
        """Change the manifest."""
        self.manifest |= entries
        text = json.dumps(self.manifest, indent=1, allow_nan=False)
        write_whole(self.path / MANIFEST, text.encode())

    def write(self, name: str, data: bytes, part: int | None = None) -> None:
        """Write a file, or one numbered part into a directory of that name."""
        if name not in self.manifest["files"]:
            self._refuse_foreign(name)
            self.update(files=[*self.manifest["files"], name])
        path = self.path / name if part is None else self.part(name, part)
        path.parent.mkdir(exist_ok=True)
        write_whole(path, data)

    def write_table(self, name: str, table: pd.DataFrame) -> None:
        """Write a table as Parquet and as CSV."""
        self.write(f"{name}.parquet", to_parquet(to_arrow(table)))
        self.write(f"{name}.csv", safe_csv(table))

    def part(self, name: str, number: int) -> Path:
        """Where a part belongs. Names sort in the order of the rows."""
        return self.path / name / f"part-{number:08}{Path(name).suffix}"

    def parts(self, name: str) -> list[Path]:
        """The parts that are there, in order."""
        return sorted((self.path / name).glob(f"part-{'[0-9]' * 8}{Path(name).suffix}"))

    def remove(self, name: str) -> None:
        """Remove one of our files, or our parts from a directory."""
        path = self.path / name
        if not path.is_dir():
            path.unlink(missing_ok=True)
            return
        for part in [*self.parts(name), *path.glob(".part-*.draft")]:
            part.unlink()
        with suppress(OSError):  # the user keeps something there
            path.rmdir()

    def _refuse_foreign(self, name: str) -> None:
        path = self.path / name
        is_taken = any(path.glob("*.parquet")) if path.is_dir() else path.exists()
        if is_taken and name not in self.manifest["files"]:
            raise InputError(
                f"{path} is in the way, and is not part of any saved result. "
                "Move it, or choose another folder."
            )


def save_findings(
    path: Path,
    about: Mapping[str, Any],
    names: Iterable[str],
    tables: Mapping[str, pd.DataFrame],
    page: str,
    overwrite: bool,
) -> Path:
    """Write a whole folder at once. `names` are of all the tables that such a folder may hold."""
    with writing(path):
        folder = Folder.create(path, about, names, overwrite)
        for name, table in tables.items():
            if name == "by_trial" and len(table) > MOST_CSV_ROWS:
                folder.write(f"{name}.parquet", to_parquet(to_arrow(table)))
            elif len(table):
                folder.write_table(name, table)
        folder.write(REPORT, page.encode())
        folder.update(finished=True)
    return path


@contextmanager
def writing(path: Path, remedy: str = "") -> Iterator[None]:
    """Turn a full disk, a missing permission and the like into a message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror or error}.{remedy}") from None


def _is_plain_name(name: Any) -> bool:
    return isinstance(name, str) and Path(name).name == name and name not in ("", "..")


@cache
def _versions() -> dict[str, str]:
    libraries = ("mesa", "networkx", "numba", "numpy", "pandas", "pyarrow", "scipy")
    ours = {"socialddm": socialddm.__version__, "python": platform.python_version()}
    return ours | {name: version(name) for name in libraries}
