"""The socialddm command, with a module for each subcommand.

Subcommands import the library inside their functions, so that `--help` answers at once.
"""

import atexit
import gc
from collections.abc import Sequence
from typing import Annotated

import typer

from socialddm import __version__
from socialddm.cli import app, console, fit, listing, new, recover, run
from socialddm.core.errors import InputError

command = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
command.command("run")(run.run)
command.command("fit")(fit.fit)
command.command("recover")(recover.recover)
command.command("list")(listing.list_scenarios)
command.command("new")(new.new)
command.command("app")(app.app)


@command.callback(invoke_without_command=True)
def _common(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Simulate, fit and teach decisions made alone and in groups."""
    if version:
        console.say(f"socialddm {__version__}")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command. A user's mistake ends in a message and exit status 2."""
    if arguments is None:  # the process is ours, and would spend a fifth of a short run collecting
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    try:
        with console.notices():
            command(arguments, prog_name="socialddm")
    except InputError as error:
        console.warn(f"Error: {error}")
        raise SystemExit(2) from None
    except OSError as error:
        if error.filename is None:
            raise
        console.warn(f"Error: Cannot use {error.filename}: {error.strerror}.")
        raise SystemExit(2) from None
    except MemoryError:
        console.warn("Error: Out of memory. Ask for less at once, or use fewer workers.")
        raise SystemExit(1) from None
