"""socialddm list"""

import json

from rich.table import Column, Table

from socialddm.cli import console
from socialddm.study.shipped import labs, read_toml, shipped


def list_scenarios() -> None:
    """List the scenarios and notebook labs that come with socialddm."""
    table = Table(Column("scenario", no_wrap=True), "kind", "about", box=None, pad_edge=False)
    for name, path in shipped().items():
        keys = read_toml(path)
        first_sentence = " ".join(keys.get("description", "").split()).split(". ")[0]
        table.add_row(name, keys.get("kind", "bandit"), first_sentence.removesuffix("."))
    console.out.print(table)
    console.say(
        "\nRun one with `socialddm run NAME`, or copy it: `socialddm new mine --from NAME`."
    )

    table = Table(Column("lab", no_wrap=True), "question", box=None, pad_edge=False)
    for name, path in labs().items():
        opening = "".join(json.loads(path.read_bytes())["cells"][0]["source"])
        table.add_row(name, opening.split("\n\n")[1])  # the paragraph under the title
    console.out.print("", table)
    console.say("\nCopy one with `socialddm new --from NAME`, or all: `socialddm new --from labs`.")
