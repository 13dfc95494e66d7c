"""Named values, as a user's function and a user's trial loop see them."""

from typing import Any

import numpy as np

from socialddm.core.errors import unknown

Array = np.ndarray


class Fields(dict[str, Any]):
    """A dict that also answers to `fields.name`, even for a name such as `values` or `items`."""

    def __getattribute__(self, name: str) -> Any:
        return self[name] if name in self else super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(str(unknown("field", name, self)))


def plain(value: Any) -> Any:
    """A NumPy scalar as Python's own, and anything else as it is."""
    return value.item() if isinstance(value, np.generic | np.ndarray) and value.size == 1 else value
