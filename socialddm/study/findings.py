"""An analysis for people to read: in brief for the terminal, and in full for the report."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from socialddm import plots
from socialddm.core.cells import BLANK, level_name
from socialddm.core.errors import counted, listed
from socialddm.likelihood.pooling.population import cells_of
from socialddm.likelihood.reading import describe_trials
from socialddm.likelihood.result import Fit
from socialddm.plots.report import Panel, Section

if TYPE_CHECKING:
    from socialddm.study.analysis import Analysis

_POOLING = {
    "none": "Each person is fitted apart.",
    "complete": "Everyone shares one set of parameters.",
    "partial": "Each person is fitted as a member of a population. Intervals are 95%.",
}
_SHUFFLE = (
    "People in one task act alike without influencing each other. So a part's gain in "
    "log-likelihood, beyond arm_bias and stickiness, stands beside its gain with shuffled groups, "
    "and p comes from that shuffle."
)
_MOST_LISTED = 6  # fits; more are summarised
_MOST_PANELS = 6
_MOST_REMARKS = 5


def in_brief(analysis: "Analysis") -> list[Section]:
    """The estimates, the comparison, the tests, and where the best model misses the data."""
    return _naming_blanks(analysis, [*_findings(analysis), *_misses(analysis)])


def in_full(analysis: "Analysis") -> list[Section]:
    """Those, with the data's description, the whole checks and every person's estimates."""
    trials = analysis.best.problem.trials
    about = [describe_trials(trials), *trials.attrs.get("notes", ()), *analysis.notes]
    sections = [Section("Data", "\n\n".join(about)), *_findings(analysis), *_checks(analysis)]
    for name, fit in analysis.fits.items():
        tables = [fit.estimates, *([fit.population, fit.differences] if fit.pooled else [])]
        tables = [table for table in tables if len(table)]
        sections.append(Section(f"All estimates: {name}", tables=tables, folded=True))
    return _naming_blanks(analysis, sections)


def _naming_blanks(analysis: "Analysis", sections: list[Section]) -> list[Section]:
    """An empty cell would read as one more row of the level above."""

    def named(table: pd.DataFrame) -> pd.DataFrame:
        by = [name for name in analysis.best.by if name in table]
        return table.astype(dict.fromkeys(by, object)).fillna(dict.fromkeys(by, BLANK))

    return [section._replace(tables=list(map(named, section.tables))) for section in sections]


def _findings(analysis: "Analysis") -> list[Section]:
    sections = [_estimates(fit) for fit in analysis.fits.values()]
    return [*sections, *_comparison(analysis), *_social(analysis), *_kinds(analysis)]


def _estimates(fit: Fit) -> Section:
    rows, names = fit.estimates, fit.units.space.names
    said = [_POOLING[fit.pooling], *fit.problem.notes, *fit.doubts]
    for name in fit.by:
        if fit.units.labels[name].isna().any():
            said.append(f"The rows with no {name} are a level of their own, called {BLANK}.")
    if fit.problem.fixed:
        held = ", ".join(f"{name} = {value:g}" for name, value in fit.problem.fixed.items())
        said.append(f"Fixed: {held}.")
    height = f"{fit.log_likelihood:.3f}"
    if fit.pooled:
        height += (
            f" at people's estimates and {rows.log_evidence.sum():.3f} with those integrated out"
        )
    said.append(f"The log-likelihood is {height}, over {counted(rows.n.sum(), 'choice')}.")
    remarks = rows.note[rows.note != ""].astype(object).str.split(r"(?<=\.) ").explode()
    for remark, count in remarks.value_counts().head(_MOST_REMARKS).items():
        said.append(f"In {count:,} of {len(rows):,} fits: {remark}" if len(rows) > 1 else remark)
    if fit.pooled:
        tables = [fit.overview.drop(columns="note"), *_differences(fit)]
        said += _population_notes(fit)
    else:
        tables = [_each(fit) if len(rows) <= _MOST_LISTED else _over_fits(fit)]
    many_people = fit.pooled or (fit.pooling == "none" and len(rows) > _MOST_LISTED)
    panels = [
        Panel(
            name,
            "Each person's estimate, with its standard error.",
            partial(plots.people, fit, name),
        )
        for name in (names if many_people else ())
        if rows[name].notna().any()
    ]
    if fit.problem.model.timed:
        panels += [
            Panel(
                "Response times",
                "The data over the fitted densities.",
                partial(plots.fitted_densities, fit),
            ),
            Panel(
                "Quantiles",
                "The data as marks, and the model as lines.",
                partial(plots.quantile_probability, fit),
            ),
        ]
    return Section(f"Estimates: {fit.model}", " ".join(said), tables, panels)


def _population_notes(fit: Fit) -> Iterator[str]:
    """Each note once, with the parameters that it is about."""
    table = fit.population
    for note, rows in table[table["note"] != ""].groupby("note", sort=False):
        names = []
        for name, own in rows.groupby("parameter", sort=False):
            levels = [level_name(level, fit.by) for level in own[list(fit.by)].to_numpy(object)]
            everywhere = len(own) == (table["parameter"] == name).sum()
            names.append(name if everywhere else f"{name} ({listed(levels, most=4)})")
        yield f"Of {listed(names)}: {note[0].lower()}{note[1:]}"


def _differences(fit: Fit) -> list[pd.DataFrame]:
    """In natural units. Intervals are on the link scale, and are left to the whole table."""
    table = fit.differences[["parameter", "level", "reference", "natural_difference", "p"]]
    return [table.rename(columns={"natural_difference": "difference"})] if len(table) else []


def _each(fit: Fit) -> pd.DataFrame:
    """A row for each fit and free parameter."""
    labels = [name for name in fit.units.labels if fit.units.labels[name].nunique() > 1]
    return pd.DataFrame(
        {name: fit.units.labels[name].iloc[at] for name in labels}
        | {"parameter": name, "estimate": row[name], "se": row[f"{name}_se"]}
        | {"at_bound": "yes" * (name in row["at_bound"].split(", "))}
        for at, row in enumerate(fit.estimates.to_dict("records"))
        for name in fit.units.space.names
    )


def _over_fits(fit: Fit) -> pd.DataFrame:
    """People's estimates in summary, for each level of `by`."""
    by, summary = fit.by if fit.pooling == "none" else (), []
    for _, rows in fit.estimates.groupby(cells_of(fit.units, by)):
        level = {name: fit.units.labels[name][rows.index[0]] for name in by}
        bound = rows["at_bound"].str.split(", ").explode().value_counts()
        for name in fit.units.space.names:
            low, median, high = rows[name].quantile([0.25, 0.5, 0.75])
            row = {"parameter": name, "median": median, "quartile_1": low, "quartile_3": high}
            counts = {"at_bound": bound.get(name, 0), "missing": rows[name].isna().sum()}
            summary.append(level | row | {"fits": len(rows)} | counts)
    return pd.DataFrame(summary)


def _comparison(analysis: "Analysis") -> Iterator[Section]:
    if found := analysis.comparison:
        text = " ".join(
            ["The lowest BIC is first. pxp is the protected exceedance probability.", *found.notes]
        )
        tables = [found.overview, *([found.gains] if len(found.gains) > 1 else [])]
        panel = Panel(
            "Ranking", "How far each falls below the best.", partial(plots.ranking, found)
        )
        yield Section("Comparison", text, tables, [panel])


def _social(analysis: "Analysis") -> Iterator[Section]:
    for name, table in analysis.social.items():
        text = " ".join([_SHUFFLE, *dict.fromkeys(table["note"].dropna())])
        panel = Panel(
            "Gains",
            "With the real groups, and with shuffled ones.",
            partial(plots.social_gains, table),
        )
        panels = [panel] if table["gain"].notna().any() else []
        yield Section(f"Is it really social? {name}", text, [table.drop(columns="note")], panels)


def _kinds(analysis: "Analysis") -> Iterator[Section]:
    for found in analysis.kinds:
        tables = [found.table, found.fit.overview] if found.two else []
        panel = Panel(
            found.parameter,
            "The population as one kind and as two.",
            partial(plots.two_kinds, found),
        )
        yield Section(
            f"Kinds of people: {found.model}", repr(found).partition("\n")[0] + ".", tables, [panel]
        )


def _misses(analysis: "Analysis") -> Iterator[Section]:
    if check := analysis.checks.get(analysis.best.model):
        table = check.summary
        missed = table[(table["observed"] < table["low"]) | (table["observed"] > table["high"])]
        text = (
            f"{len(missed):,} of {counted(len(table), 'measure')} of the data lie outside 95% of "
            "the model's simulations. About 1 in 20 would by chance."
        )
        yield Section(
            f"Predictive check: {analysis.best.model}", text, [missed] * bool(len(missed))
        )


def _checks(analysis: "Analysis") -> Iterator[Section]:
    for name, check in analysis.checks.items():
        caption = "The data, over the band that holds 95% of the simulations."
        arms = analysis.fits[name].problem.arms
        mirror = f"chose_{arms[1]}" if len(arms) == 2 else None  # of the first arm's figure
        measures = [each for each in check.by_trial["measure"].unique() if each != mirror]
        panels = [
            Panel(measure, caption, partial(plots.predicted, check, measure))
            for measure in measures[:_MOST_PANELS]
        ]
        folded = name != analysis.best.model
        yield Section(
            f"Predictive check: {name}",
            " ".join(check.notes),
            [check.summary],
            panels,
            folded=folded,
        )
