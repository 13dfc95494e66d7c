"""socialddm run"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Exit, Option

from socialddm.cli import console, options
from socialddm.core.errors import InputError

if TYPE_CHECKING:
    from socialddm.core.batch import Engine
    from socialddm.study.scenario import Scenario


def run(
    scenario: Annotated[str, Argument(metavar="SCENARIO", help="A shipped name or a TOML file.")],
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a key, such as network.size=8."),
    ] = None,
    out: options.Out = None,
    engine: Annotated[
        str, Option(metavar="ensemble|mesa", help="The compiled ensemble, or the Mesa model.")
    ] = "ensemble",
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    parts: options.Parts = None,
    resume: Annotated[bool, Option("--resume", help="Complete a run that was stopped.")] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Run a scenario, and write its tables and a report."""
    from socialddm.study.folder import REPORT
    from socialddm.study.presenting import extent, overview, row_keys
    from socialddm.study.running import execute
    from socialddm.study.scenario import resolve

    overrides, pool = options.settings("--set", changes), options.chosen_workers(workers, cluster)
    options.load_parts(parts)
    resolved = resolve(scenario, overrides)
    if out is None and resume:
        out = _to_resume(resolved, cast("Engine", engine))
    with options.out_folder(out, resolved.name, overwrite) as out, console.showing_progress():
        try:
            result = execute(resolved, cast("Engine", engine), pool, out, resume, overwrite)
        except KeyboardInterrupt:
            console.warn(f"Stopped. What was finished is in {out}. Go on with --resume.")
            raise Exit(130) from None
    console.say(f"{result.name}: {extent(result)}\n")
    console.show_table(overview(result), keys=len(row_keys(result)))
    console.say(f"Report: {out / REPORT}")


def _to_resume(scenario: "Scenario", engine: "Engine") -> Path | None:
    """The last folder that holds this very run, or else the last of all, to say what differs."""
    from socialddm.study.manifest import changes, described
    from socialddm.study.result import open_folder

    about, folders = described(scenario, engine), options.default_folders(scenario.name)[:-1]
    for folder in reversed(folders):
        with suppress(InputError):
            if not changes(open_folder(folder).manifest["run"], about):
                return folder
    return folders[-1] if folders else None
