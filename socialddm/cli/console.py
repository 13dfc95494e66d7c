"""What the subcommands print. Results go to standard output, all else to standard error."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeRemainingColumn
from rich.table import Column, Table

from socialddm.core.workers import progress

if TYPE_CHECKING:
    import pandas as pd

# Users' text is printed as it is, never read as markup.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

_SECONDS_BETWEEN_LINES = 10


def say(text: str) -> None:
    """Print a line of the result."""
    out.print(text, soft_wrap=True)


def warn(text: str) -> None:
    """Print a notice or an error."""
    err.print(text, soft_wrap=True)


def show_table(frame: "pd.DataFrame", most: int = 20, keys: int | None = None) -> None:
    """Print a table's first rows. Columns that do not fit go below, after its `keys` again."""
    from socialddm.plots.report import cell

    frame = frame.rename(columns=str)
    if keys is None:  # up to the last column of words before the first of measurements
        kinds = "".join(dtype.kind for dtype in frame.dtypes)
        keys = 1 + max(kinds.partition("f")[0].rfind("O"), 0)
    columns = {name: list(map(cell, values)) for name, values in frame.head(most).items()}
    widths = {name: 2 + max(map(len, [name, *cells])) for name, cells in columns.items()}
    first, others = list(columns)[:keys], list(columns)[keys:]
    if len(frame) > 1 and sum(widths.values()) > out.width + 2:  # say once what never changes
        same = [name for name in first if frame[name].astype(str).nunique(dropna=False) == 1][
            : keys - 1
        ]
        first = [name for name in first if name not in same]
        if same:
            say(", ".join(f"{name}: {columns[name][0]}" for name in same))
    pages: list[list[str]] = [[]]
    for name in others:
        if pages[-1] and sum(widths[n] for n in [*first, *pages[-1], name]) > out.width + 2:
            pages.append([])
        pages[-1].append(name)
    for page in pages:
        sides = dict.fromkeys(first, "left") | {
            name: "left" if frame[name].dtype.kind == "O" else "right" for name in page
        }
        heads = (Column(name, justify=cast(Any, sides[name]), overflow="fold") for name in sides)
        table = Table(*heads, box=None, pad_edge=False)
        for row in zip(*(columns[name] for name in sides), strict=True):
            table.add_row(*row)
        out.print(table, "")
    if len(frame) > most:
        say(f"These are the first {most} of {len(frame):,} rows.")


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show how far `map_tasks` has come: a bar on a terminal, a line now and then in a log."""
    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    bars = Progress(*columns, console=err, transient=True, disable=not err.is_terminal)
    tasks: dict[str, TaskID] = {}
    last_line = time.monotonic()

    def update(label: str, done: int, total: int) -> None:
        nonlocal last_line
        if label not in tasks:
            tasks[label] = bars.add_task(label)
        bars.update(tasks[label], completed=done, total=total, visible=done < total)
        if done and bars.disable and time.monotonic() > last_line + _SECONDS_BETWEEN_LINES:
            warn(f"{label}: {done / total:.0%}")
            last_line = time.monotonic()

    token = progress.set(update)
    try:
        with bars:
            yield
    finally:
        progress.reset(token)


@contextmanager
def notices() -> Iterator[None]:
    """Print what the library logs, such as that it is compiling, once each."""
    logger, handler = logging.getLogger("socialddm"), _Once()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


class _Once(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        topic = "Compiling" if message.startswith("Compiling") else message
        if topic not in self.said:
            self.said.add(topic)
            warn(message)
