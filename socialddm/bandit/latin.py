"""Balance four games, four feedback conditions and their order, by Graeco-Latin squares."""

import numpy as np

BLOCKS = 4

# In the field of four elements, addition is XOR, and this is multiplication by a generator.
_TIMES_GENERATOR = np.array([0, 2, 3, 1])


def schedule(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The index of the game and of the feedback condition, each as groups x blocks.

    A group meets each game and each condition once. Every four groups pair each game with each
    condition and each block once, and every sixteen hold each triple once. A group's row depends on
    its number alone, so adding groups keeps the design as even as it can be.
    """
    square, row = np.divmod(groups[:, None] % BLOCKS**2, BLOCKS)
    return row ^ np.arange(BLOCKS), row ^ _TIMES_GENERATOR ^ square
