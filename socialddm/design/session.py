"""The session file: JSON Lines, with the set-up first and then a line for each trial.

It holds what happened and no particles, which are rebuilt from the seed and the trials.
Every release must open every earlier `FORMAT`.
"""

import json
import math
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from socialddm import __version__
from socialddm.core.errors import InputError

FORMAT = 1
_MARK = "socialddm_session"
_OPENING = f'{{"{_MARK}": '.encode()

Line = dict[str, Any]


def read_session(path: str | Path) -> pd.DataFrame:
    """The trials in a session file. It needs no model, and leaves the file as it is."""
    if not Path(path).exists():
        raise InputError(f"There is no session file {path}.")
    file = SessionFile(path)
    rows = [
        {"trial": line["trial"], **line["design"], "response": line["response"], **line["notes"]}
        for line in file.trials
    ]
    setup = file.header.get("setup", {})
    columns = ["trial", *setup.get("design columns", []), "response"]
    table = pd.DataFrame(rows, columns=None if rows else columns)
    if "participant" in setup:  # social probes, whose record is a trial table
        table.insert(0, "participant", setup["participant"])
        return table.rename(columns={"response": "choice"})
    return table


class SessionFile:
    """Reads a file if there is one. Writes only ever add to it."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()  # PsychoPy changes the working folder
        try:
            content = self.path.read_bytes() if self.path.exists() else b""
        except OSError as error:
            raise InputError(f"Cannot read the session {self.path}: {error.strerror}.") from None
        self._size = self._sound = len(content)
        lines = self._parsed(content)
        self._unended = self._sound > 0 and not content[: self._sound].endswith(b"\n")
        self.header, self.trials = lines[0] if lines else {}, lines[1:]

    def begin(self, seed: int, setup: Line, settings: Line) -> None:
        """Start the file, or check that it belongs to this experiment."""
        if not self.header:
            head = {_MARK: FORMAT, "socialddm": __version__, "seed": seed}
            self.append(head | {"setup": setup, "settings": settings})
            return
        now, then = setup | {"seed": seed}, self.header["setup"] | {"seed": self.header["seed"]}
        for key in then:
            if not same(then[key], now.get(key)):
                raise self.foreign(f"{key} ({then[key]} then, {as_saved(now.get(key))} now)")

    def foreign(self, difference: str) -> InputError:
        return InputError(
            f"{self.path} is the session of an experiment that differs in its {difference}.\n"
            "Resume it as it was set up, or name a new file. read_session gives its trials."
        )

    def append(self, line: Line) -> None:
        """Put a line on the disk itself, in place of any line that a crash left unfinished."""
        data = ("\n" * self._unended + _dumps(line) + "\n").encode()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab" if self._size == 0 else "r+b", buffering=0) as file:
                if file.seek(0, os.SEEK_END) != self._size:
                    raise InputError(
                        f"Something else has written to {self.path}. Each running experiment "
                        "needs its own file. Create the experiment again to go on from this one."
                    )
                try:
                    file.truncate(file.seek(self._sound))
                    rest = data
                    while rest:
                        rest = rest[file.write(rest) :]
                    os.fsync(file.fileno())
                except BaseException:
                    file.truncate(self._sound)
                    raise
                finally:
                    self._size = file.seek(0, os.SEEK_END)
        except OSError as error:
            raise InputError(
                f"Cannot write the session {self.path}: {error.strerror}. Nothing was recorded."
            ) from None
        self._sound, self._unended = self._size, False

    def _parsed(self, content: bytes) -> list[Line]:
        texts = content.splitlines(keepends=True)
        lines: list[Line] = []
        for number, text in enumerate(texts, start=1):
            if not text.strip():
                continue
            try:
                line = json.loads(text)
            except ValueError:
                ours = lines or _OPENING.startswith(text[: len(_OPENING)])
                if ours and number == len(texts) and not text.endswith(b"\n"):
                    self._sound -= len(text)  # cut short by a crash, and never acknowledged
                    break
                line = None
            if not lines:
                self._check_header(line)
            elif not _has(line, design=dict, response=object, notes=dict, trial=int):
                raise InputError(f"{self.path}, line {number} is damaged. Repair it from a copy.")
            elif line["trial"] != len(lines):
                raise InputError(
                    f"{self.path}, line {number}: trial {len(lines)} should come here, "
                    f"not trial {line['trial']}. Put the lines back in order."
                )
            lines.append(line)
        return lines

    def _check_header(self, line: Any) -> None:
        if _has(line, **{_MARK: int}) and line[_MARK] > FORMAT:
            raise InputError(f"{self.path} is from a later release. Upgrade socialddm to open it.")
        if not _has(line, **{_MARK: int}, seed=int, setup=dict):
            raise InputError(f"{self.path} is not a session file, and is untouched. Name another.")


def as_saved(value: Any) -> Any:
    """A value as it would come back from a file."""
    return json.loads(_dumps(value))


def same(saved: Any, value: Any) -> bool:
    """Whether a saved value is this one, give or take another machine's rounding."""
    return _close(saved, as_saved(value))


def _close(a: Any, b: Any) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_close(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_close, a, b))
    if float in (type(a), type(b)) and {type(a), type(b)} <= {int, float}:
        return math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-12)
    return bool(a == b)


def _has(line: Any, **kinds: type) -> bool:
    return isinstance(line, dict) and all(
        key in line and isinstance(line[key], kind) for key, kind in kinds.items()
    )


def _dumps(value: Any) -> str:
    def other(item: Any) -> Any:
        if isinstance(item, np.generic | np.ndarray):
            return item.tolist()
        return getattr(item, "__name__", None) or str(item)

    # JSON has no NaN, and other programs would refuse the line.
    constants = {"NaN": None, "Infinity": math.inf, "-Infinity": -math.inf}
    return json.dumps(json.loads(json.dumps(value, default=other), parse_constant=constants.get))
