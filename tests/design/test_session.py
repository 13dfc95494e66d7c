import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from socialddm import InputError
from socialddm.design import delay_discounting, read_session

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "p1.jsonl"


@pytest.mark.parametrize(
    "options", [{}, {"repeats": False, "repeat_penalty": 2, "targets": "slope"}]
)
def test_a_resumed_session_goes_on_exactly(options, threshold_task, run, path):
    for _ in range(4):
        resumed = run(threshold_task(session=path, seed=None, **options), 3)
    whole = run(threshold_task(seed=resumed.seed, **options), 12)
    assert resumed.history.equals(whole.history)
    assert resumed.trials.equals(whole.trials)
    assert read_session(path).equals(whole.trials)


def test_a_response_outlives_its_process(path):
    script = (
        "import os, sys; from socialddm.design import delay_discounting\n"
        "experiment = delay_discounting(session=sys.argv[1])\n"
        "experiment.record(experiment.next_design(), 1); os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", script, path], cwd=FIXTURES.parents[1], check=False)
    assert list(delay_discounting(session=path).trials.response) == [1]


def test_a_file_cut_anywhere_resumes(threshold_task, run, path):
    run(threshold_task(session=path), 3)
    whole = path.read_bytes()
    ends = [place for place, byte in enumerate(whole) if byte == ord("\n")]
    for cut in [0, 5, 60, *ends, *(end + 1 for end in ends), *(end - 9 for end in ends)]:
        path.write_bytes(whole[:cut])
        experiment = threshold_task(session=path)
        assert len(experiment.trials) == sum(end <= cut for end in ends[1:])
        run(experiment, 3 - len(experiment.trials))
        assert path.read_bytes().startswith(whole[:-1])


def test_a_file_saved_by_an_editor_resumes(threshold_task, run, path):
    before = run(threshold_task(session=path), 3)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert threshold_task(session=path).history.equals(before.history)


def test_labels_that_json_lacks_come_back(threshold_task, run, path):
    designs = {"level": np.float32([0.1, 0.7]), "image": [Path("é.png"), Path("b.png")]}
    designs |= {"where": [(0, 1), (2, 3)], "cue": ["go", None]}
    before = run(threshold_task(designs=designs, repeats=False, session=path), 2)
    after = threshold_task(designs=designs, repeats=False, session=path)
    assert after.trials.equals(before.trials)
    assert after.next_design() is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "seed"),
        ({"designs": {"level": [1.0]}}, "number of designs"),
        ({"designs": {"level": np.linspace(-3, 3, 61)[::-1]}}, "designs"),
        ({"priors": {"threshold": stats.norm(0, 2), "slope": stats.expon()}}, "priors"),
        ({"predict": lambda design, p: expit(design.level - p.threshold)}, "predictions"),
    ],
)
def test_another_experiments_file_is_refused(change, message, threshold_task, run, path):
    run(threshold_task(session=path), 3)
    saved = path.read_bytes()
    with pytest.raises(InputError, match=f"differs in its [a-z ]*{message}"):
        threshold_task(session=path, **change)
    assert path.read_bytes() == saved


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "level,response", "not a session file"),
        (lambda text: text.replace('session": 1', 'session": 99'), "later release"),
        (lambda text: text.replace('"trial": 2', '"trial" 2'), "line 3 is damaged"),
        (lambda text: text.replace('"trial": 2', '"trial": 3'), "trial 2 should come here"),
        (lambda text: text.replace('"response": 1', '"response": 7'), "must be 0 or 1"),
    ],
)
def test_a_damaged_file_is_explained_and_kept(damage, message, threshold_task, run, path):
    run(threshold_task(session=path), 3)
    path.write_text(text := damage(path.read_text()))
    with pytest.raises(InputError, match=message):
        threshold_task(session=path)
    assert path.read_text() == text


def test_two_experiments_cannot_share_a_file(threshold_task, run, path):
    first, second = threshold_task(session=path), threshold_task(session=path)
    run(first, 1)
    with pytest.raises(InputError, match="Something else has written"):
        run(second, 1)
    assert len(read_session(path)) == 1


def test_a_failed_write_can_be_tried_again(threshold_task, run, path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    experiment = threshold_task(session=path)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
        patch.setattr(os, "fsync", full)
        run(experiment, 1)
    assert read_session(path).equals(run(threshold_task(), 0).trials)
    assert run(experiment, 2).trials.equals(read_session(path))


def test_a_file_of_format_1_opens_whole(tmp_path):
    """Never rewrite this fixture. Opening it chooses no design, so rounding cannot matter."""
    path = shutil.copy(FIXTURES / "session_format_1.jsonl", tmp_path)
    experiment = delay_discounting(responses=["now", "later"], repeats=False, session=path)
    expected = pd.DataFrame(
        {
            "trial": range(1, 7),
            "now": [50, 60, 70, 33.5, 40, 55],
            "later": 100,
            "delay": [90.0, 28.0, 1 / 1440, 100.0, 365.0, 21.0],
            "response": ["now", "later", None, "now", "now", "later"],
            "rt": [1.25, 0.5, np.nan, 2.0, 0.75, 1.5],
        }
    )
    pd.testing.assert_frame_equal(experiment.trials, expected)
    pd.testing.assert_frame_equal(read_session(path), expected)
    assert experiment.seed == 20
    # From a fine grid. Any sound sample of particles is well within this.
    assert list(experiment.summary().loc["logk", ["mean", "sd"]]) == pytest.approx(
        [-3.845, 0.138], abs=0.04
    )
    experiment.record(experiment.next_design(), "now")
    assert len(read_session(path)) == 7
