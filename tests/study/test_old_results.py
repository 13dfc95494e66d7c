"""A folder written by version 0.1.0, less its report, which every later version must open."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import socialddm
from socialddm import InputError

FOLDER = Path(__file__).parents[1] / "fixtures" / "results_format_1"
ROWS = {"summary": 2, "by_trial": 80, "finders": 10, "allocations": 42, "agents": 16, "trials": 640}
TRUTH = {"learning_rate": 0.9, "inverse_temperature": 5, "choice_bias": 0.3, "initial_value": 0.5}


def test_it_opens_whole():
    result = socialddm.load(FOLDER)
    assert {name: len(getattr(result, name)) for name in result.tables} == ROWS
    for name in ROWS:
        table, text = getattr(result, name), pd.read_csv(FOLDER / f"{name}.csv")
        assert list(table) == list(text)
        numbers = list(table.select_dtypes("number"))
        np.testing.assert_allclose(table[numbers], text[numbers])
    assert [c.kind.feedback for c in result.conditions] == ["none", "choice"]
    assert "The network: ring, of 4" in result.report()


def test_it_can_be_fitted_with_its_network():
    model = "td+choice_feedback"
    at_truth = socialddm.log_likelihood(FOLDER, model, **TRUTH)
    everyone = socialddm.load(FOLDER).trials.drop(columns="neighbours")
    assert at_truth > socialddm.log_likelihood(everyone, model, **TRUTH)
    fit = socialddm.fit(FOLDER, model, pooling="complete", fixed={"initial_value": 0.5})
    assert fit.estimates.n.item() == 640
    assert fit.log_likelihood >= at_truth


def test_a_part_of_it_is_not_fitted_as_the_whole(tmp_path):
    copy = shutil.copytree(FOLDER, tmp_path / "copy")
    (copy / "trials.parquet" / "part-00000001.parquet").unlink()
    with pytest.raises(InputError, match="320 rows, and should have 640"):
        socialddm.read_trials(copy)
    manifest = json.loads((copy / "manifest.json").read_bytes())
    (copy / "manifest.json").write_text(json.dumps(manifest | {"finished": False}))
    with pytest.raises(InputError, match="--resume"):
        socialddm.read_trials(copy)
