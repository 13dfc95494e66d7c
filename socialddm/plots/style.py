"""What every figure shares: colours, clean axes and literal text."""

from collections.abc import Iterable

import matplotlib as mpl
from matplotlib.axes import Axes

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, BLACK = "#CC79A7", "#56B4E9", "#F0E442", "#000000"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, BLACK, YELLOW)
GREY = "#777777"  # for references and guides
COLOUR_MAP = "viridis"
SIZE = (6.4, 4.2)  # inches


def colours(count: int) -> list[str]:
    """That many distinct colours: the palette while it lasts, and otherwise a ramp."""
    if count <= len(PALETTE):
        return list(PALETTE[:count])
    ramp = mpl.colormaps[COLOUR_MAP]
    return [mpl.colors.to_hex(ramp(0.9 * i / (count - 1))) for i in range(count)]


def axes(ax: Axes | None = None) -> Axes:
    """The caller's axes, untouched, or clean new ones."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # reports need no pyplot, which is slow to import

    return clean(plt.subplots(figsize=SIZE, layout="constrained")[1])


def clean(ax: Axes) -> Axes:
    """Give axes the package's look."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_prop_cycle(color=PALETTE)
    ax.tick_params(labelsize=11)
    for label in (ax.xaxis.label, ax.yaxis.label):
        label.set_fontsize(12)
    return ax


def literal(text: object) -> str:
    """A user's text as a label: `$` starts no formula, and `_` hides no legend entry."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def literals(texts: Iterable[object]) -> list[str]:
    """Each text as a label."""
    return [literal(text) for text in texts]
