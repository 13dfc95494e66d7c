import pandas as pd
import pytest

import socialddm
from socialddm import InputError, recover
from socialddm.cli import main

MODELS = ["td", "td+choice_feedback"]
SMALL = {"groups": 4, "trials": 80, "fixed": {"initial_value": 0.5}}
PART = """
from socialddm.rules import Bias, bias

@bias(pull=Bias())
def by_share(p, arm, me):
    return p.pull * arm.share
"""


def test_the_true_model_wins_and_its_parameters_come_back():
    bias = {"distribution": "uniform", "loc": 0.1, "scale": 0.3}
    result = recover(
        models=MODELS, studies=2, pooling="none", game={"kind": "bernoulli", "means": [0.4, 0.6]},
        agents={"choice_bias": bias}, **SMALL,
    )  # fmt: skip
    assert result.confusion[MODELS].to_numpy().tolist() == [[1, 0], [0, 1]]
    rates = result.parameters[result.parameters.parameter == "learning_rate"]
    assert (rates.correlation > 0.5).all()
    assert result.power.set_index("simulated").found[MODELS[1]] == 1
    assert result.estimates.query("parameter == 'choice_bias'").true.between(0.1, 0.4).all()


def test_the_command_writes_power_for_each_design(tmp_path, capsys):
    arguments = [
        "recover",
        "--model",
        "td+choice_feedback",
        "--only",
        "power",
        "--studies",
        "3",
        "--trials",
        "60",
    ]
    arguments += ["--groups", "1", "--groups", "8", "--set", "agents.choice_bias=0.2"]
    main_with = [*arguments, "--out", str(tmp_path)]
    with pytest.raises(SystemExit, match="0"):
        main(main_with)
    assert "too few groups" in capsys.readouterr().out
    power = pd.read_csv(tmp_path / "power.csv")
    assert dict(zip(power.condition, power.found, strict=True)) == {"groups=1": 0, "groups=8": 1}
    assert "data:image/png" in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(SystemExit, match="2"):
        main(main_with)
    assert "already holds results" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["td", "td+ddm"]}, "cannot be ranked"),
        ({"agents": {"choice_bais": 1}}, "Did you mean 'choice_bias'"),
        ({"models": "td", "only": "power"}, "a social part"),
        ({"only": "powers"}, "Did you mean 'power'"),
        ({"studies": 0}, "whole number"),
        ({"scenario": "speed_and_accuracy"}, "bandit scenario"),
        ({"scenario": "td"}, "--model"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        recover(**options)


@pytest.mark.slow
def test_the_default_analysis_favours_the_true_model():
    result = recover(models=MODELS, only="confusion", studies=2, groups=8)
    assert set(result.scores.criterion) == {"iBIC"}
    assert result.confusion[MODELS].to_numpy().tolist() == [[1, 0], [0, 1]]


@pytest.mark.slow
def test_a_diffusion_is_recovered():
    result = recover(models="ddm", studies=1, groups=3, trials=300)
    assert (result.parameters.set_index("parameter").correlation[["v", "a", "t0"]] > 0.9).all()


@pytest.mark.slow
def test_a_users_part_is_recovered_on_a_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "parts.py").write_text(PART)
    socialddm.rules.load_parts(tmp_path / "parts.py")
    options = {"models": "td+by_share", "only": "power", "studies": 2, **SMALL}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as pool,
        distributed.Client(pool) as client,
    ):
        there = recover(workers=client, **options)
    pd.testing.assert_frame_equal(there.tests, recover(**options).tests)
