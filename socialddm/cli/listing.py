"""socialddm list"""

from rich.table import Column, Table

from socialddm.cli import console
from socialddm.study.shipped import read_toml, shipped


def list_scenarios() -> None:
    """List the scenarios that come with socialddm."""
    table = Table(Column("scenario", no_wrap=True), "kind", "about", box=None, pad_edge=False)
    for name, path in shipped().items():
        keys = read_toml(path)
        first_sentence = " ".join(keys.get("description", "").split()).split(". ")[0]
        table.add_row(name, keys.get("kind", "bandit"), first_sentence.removesuffix("."))
    console.out.print(table)
    console.say(
        "\nRun one with `socialddm run NAME`, or copy it: `socialddm new mine --from NAME`."
    )
