from types import SimpleNamespace

import pytest

from socialddm.cli import main


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Call the command in an empty folder, for its `status`, `out` and `err`."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return call
