"""socialddm new"""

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
        str,
        Option("--from", metavar="NAME", help="A shipped scenario, a lab such as lab3, or `labs`."),
    ] = "perils_of_feedback",
) -> None:
    """Copy a shipped scenario or notebook lab, to make it your own."""
    numbered = {lab.partition("_")[0]: path for lab, path in labs().items()}
    if template == _EVERY_LAB:
        path = Path(name or _EVERY_LAB)
        _copy({path / lab.name: lab for lab in labs().values()})
        next_step = f"Open them with: jupyter lab {shlex.quote(str(path))}"
    elif lab := (labs() | numbered).get(template):
        path = _ending(name or lab.stem, lab.suffix)
        _copy({path: lab})
        next_step = f"Open it with: jupyter lab {shlex.quote(str(path))}"
    elif scenario := shipped().get(template):
        path = _ending(name or "scenario", scenario.suffix)
        _copy({path: scenario})
        next_step = f"Edit it, then: socialddm run {shlex.quote(str(path))}"
    else:
        raise unknown("scenario or lab", template, [*shipped(), *labs(), _EVERY_LAB])
    console.say(f"Wrote {path}. {next_step}")


def _ending(name: str, suffix: str) -> Path:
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
