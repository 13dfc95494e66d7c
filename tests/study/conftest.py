import pytest

from socialddm.plots import report


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing takes most of the time of saving a small result."""
    monkeypatch.setattr(report, "_picture", lambda panel: "")
