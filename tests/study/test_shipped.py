"""What is promised for any kind holds for the kinds that ship."""

import pandas as pd
import pytest

import socialddm
from socialddm.study.scenario import resolve
from socialddm.study.shipped import shipped
from tests.toy import assert_same


@pytest.mark.parametrize("name", shipped())
def test_a_shipped_scenario_is_valid_and_described(name):
    assert resolve(name, {}).description


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped())
def test_a_shipped_scenario_streams_and_loads_as_it_runs_in_memory(name, tmp_path):
    result = socialddm.run(name, workers=1)
    socialddm.run(name, out=tmp_path, workers=2)
    loaded = socialddm.load(tmp_path)
    assert_same(loaded, result)
    assert [c.kind.model_dump() for c in loaded.conditions] == [
        c.kind.model_dump() for c in result.conditions
    ]
    assert "<img" in loaded.report()
    for table in result.tables:
        by_pandas = pd.read_parquet(tmp_path / f"{table}.parquet")
        assert by_pandas.shape == getattr(result, table).shape
