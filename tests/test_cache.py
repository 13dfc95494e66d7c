"""The disk cache must never hand back another model's code, or stale code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import socialddm

SCRIPT = """
import logging, sys, pandas, socialddm
logging.basicConfig(level="INFO")
trials = pandas.DataFrame({"choice": pandas.Categorical(["A", "A"], ["A", "B"]), "reward": 1.0})
for model in sys.argv[1:]:
    print(socialddm.log_likelihood(
        trials, model, learning_rate=0.5, inverse_temperature=2, initial_value=0))
"""
ANSWERS = {"td": -1.0064089, "td_first_for_all": -1.3862944}  # log 0.5, plus log expit(1) or 0.5


@pytest.fixture
def start(tmp_path):
    shutil.copytree(
        Path(socialddm.__file__).parent, tmp_path / "socialddm",
        ignore=shutil.ignore_patterns("__pycache__"),
    )  # fmt: skip
    environment = {
        k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "PYTHONPATH")
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return lambda *models: subprocess.Popen(
        [sys.executable, "-c", SCRIPT, *models], cwd=tmp_path, env=environment, **pipes
    )


def outcome(process):
    printed, logged = process.communicate()
    return pytest.approx(list(map(float, printed.split()))), "Compiling" in logged


@pytest.mark.slow
def test_models_saved_at_once_load_together_and_edits_are_noticed(start, tmp_path):
    for model, process in [(model, start(model)) for model in ANSWERS]:
        assert outcome(process) == ([ANSWERS[model]], True)
    assert outcome(start(*ANSWERS)) == (list(ANSWERS.values()), False)

    learners = tmp_path / "socialddm/rules/learners.py"
    learners.write_text(learners.read_text().replace("p.learning_rate * arm.error", "0.0"))
    assert outcome(start("td")) == ([ANSWERS["td_first_for_all"]], True)
