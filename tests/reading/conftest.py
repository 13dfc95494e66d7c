import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def lab():
    """Simulated choices as a lab would name them: two rooms of three people, 20 rounds."""
    rng = np.random.default_rng(0)
    size = 6 * 20
    return pd.DataFrame(
        {
            "room": np.repeat([1, 2], 60),
            "subject": np.repeat(np.arange(1, 7), 20),
            "round": np.tile(np.arange(1, 21), 6),
            "response": rng.choice(["left", "right"], size),
            "payoff": rng.integers(-8, 40, size) / 4,
            "RT": rng.integers(300, 1900, size),
        }
    )


@pytest.fixture
def saved(tmp_path):
    """Write a table, text or bytes to a file, and return its path."""

    def save(content, name="data.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False, lineterminator="\n")
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
