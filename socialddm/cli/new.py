"""socialddm new"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from socialddm.cli import console
from socialddm.core.errors import InputError, unknown
from socialddm.study.shipped import shipped


def new(
    name: Annotated[str, Argument(metavar="FILE", help="The file to write.")] = "scenario.toml",
    template: Annotated[
        str, Option("--from", metavar="SCENARIO", help="The shipped scenario to start from.")
    ] = "perils_of_feedback",
) -> None:
    """Start a scenario of your own, as a copy of a shipped one."""
    if template not in shipped():
        raise unknown("scenario", template, shipped())
    path = Path(name if name.endswith(".toml") else f"{name}.toml")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(shipped()[template].read_bytes())
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}. Choose another name.") from None
    console.say(f"Wrote {path}. Edit it, then: socialddm run {shlex.quote(str(path))}")
