"""Redraw the figures of docs/findings.md, and print their numbers: python -m analysis [NAME]..."""

import sys
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

# Each module has `simulate()`, and `table` and `draw`, which take what that returns.
NAMES = [
    "perils",
    "pleasures",
    "explorers",
    "prediction",
    "optimal_performance",
    "networks",
    "perils_and_pleasures",
]
FIGURES = Path(__file__).parents[1] / "docs" / "figures"
STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": plt.cycler(color=["#0072B2", "#E69F00", "#009E73", "#D55E00"]),
    "axes.titleweight": "bold",
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.wspace": 0.04,
    "legend.frameon": False,
}


def main(names: list[str]) -> None:
    if not set(names) <= set(NAMES):
        sys.exit(f"Name some of {', '.join(NAMES)}, or nothing to run them all.")
    plt.switch_backend("agg")
    plt.rcParams.update(STYLE)
    for name in names or NAMES:
        script, path = import_module(f"analysis.{name}"), FIGURES / f"{name}.png"
        found = script.simulate()
        script.draw(found).savefig(path, dpi=120)
        Image.open(path).convert("RGB").quantize().save(path, optimize=True)  # a third the size
        table = script.table(found).to_string(float_format="{:.4g}".format)
        print(f"{script.__doc__}\n{table}\n{path}\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
