"""socialddm new"""

import os
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from socialddm.cli import console
from socialddm.core.errors import InputError, unknown
from socialddm.study.shipped import labs, shipped

_EVERY_LAB = "labs"


def new(
    name: Annotated[
        str | None,
        Argument(metavar="[FILE]", help="The file to write, or the folder for all the labs."),
    ] = None,
    template: Annotated[
        str | None,
        Option("--from", metavar="NAME", help="A shipped scenario, a lab such as lab3, or `labs`."),
    ] = None,
) -> None:
    """Copy a shipped scenario or notebook lab, to make it your own.

    Without --from, it copies the one that FILE names, or else perils_of_feedback.
    """
    numbered = {lab.partition("_")[0]: path for lab, path in labs().items()}
    if template is None:
        stem = Path(name or "").stem
        is_shipped = stem in [*shipped(), *labs(), *numbered, _EVERY_LAB]
        template = stem if is_shipped else "perils_of_feedback"
    if template == _EVERY_LAB:
        path = Path(name or _EVERY_LAB)
        _copy({path / lab.name: lab for lab in labs().values()})
        next_step = f"Open them with: jupyter lab {shlex.quote(str(path))}"
    elif lab := (labs() | numbered).get(template):
        path = _file(name, lab.stem, lab.suffix)
        _copy({path: lab})
        next_step = f"Open it with: jupyter lab {shlex.quote(str(path))}"
    elif scenario := shipped().get(template):
        path = _file(name, "scenario", scenario.suffix)
        _copy({path: scenario})
        next_step = f"Edit it, then: socialddm run {shlex.quote(str(path))}"
    else:
        raise unknown("scenario or lab", template, [*shipped(), *labs(), _EVERY_LAB])
    console.say(f"Wrote {path}. {next_step}")


def _file(name: str | None, default: str, suffix: str) -> Path:
    """The file that a name stands for. A folder, such as `.` or `course/`, gets the default."""
    if not name or os.path.split(name)[1] in ("", ".", ".."):
        return Path(name or "", default + suffix)
    return Path(name.removesuffix(suffix) + suffix)


def _copy(sources: dict[Path, Path]) -> None:
    """Write each new file from its source, or none of them if a name is taken."""
    try:
        for path in sources:
            if path.exists():
                raise InputError(
                    f"{path} already exists, and is left as it is. Choose another name."
                )
        for path, source in sources.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(source.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}. Choose another name.") from None
