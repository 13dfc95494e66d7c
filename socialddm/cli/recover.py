"""socialddm recover"""

from typing import Annotated

from typer import Argument, Option

from socialddm.cli import console, options


def recover(
    scenario: Annotated[
        str | None,
        Argument(metavar="[SCENARIO]", help="One study's design. By default, 23 groups of 5."),
    ] = None,
    models: Annotated[
        list[str] | None,
        Option("--model", metavar="MODEL", help="Simulate and fit this. Repeat it to compare."),
    ] = None,
    games: Annotated[
        list[str] | None, Option("--game", metavar="NAME", help="Repeat it to try several.")
    ] = None,
    groups: Annotated[
        list[int] | None, Option(metavar="N", help="Groups in a study. Repeat it to try several.")
    ] = None,
    trials: Annotated[
        list[int] | None, Option(metavar="N", help="Trials a person. Repeat it to try several.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a key, such as agents.choice_bias=0.1."),
    ] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="parameters|confusion|power", help="Do just these analyses."),
    ] = None,
    studies: Annotated[
        int | None, Option(metavar="N", help="By default 10 are fitted, and 50 tested for power.")
    ] = None,
    pooling: Annotated[
        str | None, Option(metavar="none|complete|partial", help="As for socialddm fit.")
    ] = None,
    fixed: Annotated[
        list[str] | None, Option("--fix", metavar="NAME=VALUE", help="Hold this in the fits.")
    ] = None,
    free: Annotated[
        list[str] | None, Option(metavar="NAME", help="Fit a parameter that is usually held.")
    ] = None,
    out: options.Out = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    parts: options.Parts = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Simulate studies and analyse them: parameter recovery, model confusion and power."""
    from socialddm.study import recovery
    from socialddm.study.folder import REPORT

    overrides, pool = options.settings("--set", changes), options.chosen_workers(workers, cluster)
    for key, values in (("game", games), ("groups", groups), ("trials", trials)):
        if values:
            overrides |= {f"sweep.{key}": values} if len(values) > 1 else {key: values[0]}
    options.load_parts(parts)
    out = out or options.default_folders("recovery")[0 if overwrite else -1]
    with console.showing_progress():
        result = recovery.execute(
            scenario, overrides, models or (), only or recovery.ANALYSES, studies, pooling,
            options.settings("--fix", fixed), free or (), pool, out, overwrite,
        )  # fmt: skip
    console.say(" ".join(result.notes))
    for name, table in result.summaries.items():
        console.say(f"\n{name.capitalize()}")
        console.show_table(table)
    console.say(f"Report: {out / REPORT}")
