"""socialddm fit"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from socialddm.cli import console, options
from socialddm.core.errors import InputError


def _many(name: str, metavar: str, text: str) -> Any:
    return Option(name, metavar=metavar, help=text)


def fit(
    data: Annotated[Path, Argument(metavar="DATA", help="A file, a folder of files, or results.")],
    models: Annotated[list[str], _many("--model", "MODEL", "Such as td+choice_feedback.")],
    pooling: Annotated[
        str | None,
        Option(
            metavar="none|complete|partial", help="Fit each person, all as one, or a population."
        ),
    ] = None,
    by: Annotated[list[str] | None, _many("--by", "COLUMN", "Estimate at each level.")] = None,
    columns: Annotated[list[str] | None, _many("--column", "ROLE=NAME", "Name a column.")] = None,
    fix: Annotated[list[str] | None, _many("--fix", "NAME=VALUE", "Hold a parameter.")] = None,
    free: Annotated[list[str] | None, _many("--free", "NAME", "Fit one that is held.")] = None,
    bounds: Annotated[
        list[str] | None, _many("--bounds", "NAME=[LOW,HIGH]", "Search here.")
    ] = None,
    where: Annotated[
        str | None, Option(metavar="QUERY", help='Score only these rows, as in "trial > 10".')
    ] = None,
    min_trials: Annotated[
        int, Option(metavar="N", help="Leave out people with fewer choices.")
    ] = 1,
    network: Annotated[Path | None, Option(metavar="FILE", help="Who sees whom.")] = None,
    missed: Annotated[list[str] | None, _many("--missed", "CODE", "Marks a missed trial.")] = None,
    arms: Annotated[list[str] | None, _many("--arm", "LABEL", "Each arm, in order.")] = None,
    rt_unit: Annotated[str | None, Option(metavar="s|ms", help="The unit of the times.")] = None,
    upper: Annotated[str | None, Option(metavar="CHOICE", help="The upper boundary.")] = None,
    deadline: Annotated[
        float | None, Option(metavar="SECONDS", help="Missed trials were slower than this.")
    ] = None,
    kinds: Annotated[list[str] | None, _many("--kinds", "NAME", "Test for two kinds.")] = None,
    folds: Annotated[int, Option(metavar="N", help="Of the cross-validation; 0 skips it.")] = 5,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    parts: options.Parts = None,
) -> None:
    """Fit models to recorded choices, and write their estimates and a report."""
    from socialddm.likelihood.reading import describe_trials, read_trials
    from socialddm.study.analysis import TABLES, analyse
    from socialddm.study.findings import in_brief
    from socialddm.study.folder import REPORT, Folder

    pool = options.chosen_workers(workers, cluster)
    fixed, limits = options.settings("--fix", fix), options.settings("--bounds", bounds)
    options.load_parts(parts)
    if out is None:
        out = options.default_folders(f"{data.resolve().stem}-fit")[0 if overwrite else -1]
    if out.resolve() == data.resolve() or Folder.vacant(out, TABLES, overwrite).holds(data):
        raise InputError(f"{out} holds the data to be fitted. Choose another folder for --out.")
    trials = read_trials(
        data, options.pairs("--column", columns), network=network, arms=arms, missed=missed,
        rt_unit=rt_unit,
    )  # fmt: skip
    for line in (*trials.attrs["notes"], describe_trials(trials)):
        console.say(line)

    with console.showing_progress():
        analysis = analyse(
            trials, models, kinds=kinds or (), folds=folds, workers=pool, pooling=pooling, by=by,
            fixed=fixed, free=free, bounds=limits, where=where, min_trials=min_trials, upper=upper,
            deadline=deadline,
        )  # fmt: skip
        analysis.save(out, overwrite=overwrite)
    for section in in_brief(analysis):
        console.say(f"\n{section.title}\n{section.text}".rstrip() + "\n")
        for table in section.tables:
            console.show_table(table)
    for note in analysis.notes:
        console.say(note)
    console.say(f"Estimates: {out / 'estimates.csv'}\nReport: {out / REPORT}")
