"""Turn figures into pictures, quickly and one at a time."""

import threading
from base64 import b64encode
from collections.abc import Callable
from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from socialddm.plots.style import clean

Draw = Callable[[Figure, Any], None]

# Matplotlib is not thread-safe, and a model must not be drawn in the middle of a step.
busy = threading.RLock()


def picture(draw: Draw, subject: Any) -> str:
    """A figure of the subject, in the shape of a laptop's page, as the `src` of an image."""
    with busy:
        canvas = FigureCanvasAgg(Figure(figsize=(10, 6.2), dpi=130))
        draw(canvas.figure, subject)
        canvas.draw()
    file = BytesIO()
    pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    pixels.convert("RGB").save(file, "png", compress_level=1)
    return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"


def panel(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes in a fixed place. An automatic layout would double the time, and jitter in play."""
    ax = clean(figure.add_axes((left, bottom, width, height)))
    ax.locator_params(nbins=5)
    return ax
