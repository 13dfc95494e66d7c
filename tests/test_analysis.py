"""What docs/findings.md says of the analysis scripts' results, at their full size."""

from importlib import import_module

import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx

from analysis import __main__ as command
from analysis.explorers import DECAY
from socialddm import ddm

pytestmark = pytest.mark.slow

REDRAWN, WEAK, HELD = "Redrawn bias of 1", "Redrawn bias of 0.3", "Held bias of 0.3"


def analysed(name):
    script = import_module(f"analysis.{name}")
    found = script.simulate()
    plt.close(script.draw(found))
    return script.table(found), found


def test_the_perils():
    table, _ = analysed("perils")
    alone, seeing = table.loc[REDRAWN, "none"], table.xs("reward", level="feedback")
    assert list(alone[:2]) == [approx(0.0072, abs=1e-4), approx(0.866, abs=1e-3)]
    rows = seeing.loc[[REDRAWN, WEAK, HELD]]
    assert rows.allocation_variance.tolist() == approx([0.0086, 0.0071, 0.0148], abs=1e-4)
    assert rows.mean_reward.tolist() == approx([0.848, 0.864, 0.829], abs=1e-3)
    assert (seeing.early - seeing.late).max() < 0.003
    herding = table.loc["Redrawn 1, choice bias 0.3", "choice"]
    assert herding.allocation_variance == approx(0.0179, abs=1e-4)
    assert [herding.early, herding.late] == approx([0.853, 0.834], abs=1e-3)


def test_the_pleasures():
    table, _ = analysed("pleasures")
    rows = table.loc[
        [(REDRAWN, "none"), (REDRAWN, "choice"), *((r, "reward") for r in (REDRAWN, WEAK, HELD))]
    ]
    assert rows.found_optimum.tolist() == approx([0.012, 0.004, 0.219, 0.141, 0.722], abs=1e-3)
    assert rows.mean_reward.tolist() == approx([0.433, 0.439, 0.426, 0.419, 0.713], abs=1e-3)
    assert rows.late.tolist() == approx([0.433, 0.436, 0.461, 0.449, 0.773], abs=1e-3)
    assert table.loc[(REDRAWN, "reward"), [1, 5]].tolist() == [approx(0.79, abs=0.01), 0]
    assert (table.loc[(HELD, "reward"), [1, 2, 3, 4, 5]] > 0.01).all()


def test_explorers_need_traces_and_a_learning_rate_to_match():
    table, results = analysed("explorers")
    assert table[0].max() < 0.01
    assert table.loc[0.9].max() < 0.01
    assert table.loc[0.1, [0.8, 0.9, 0.95, 0.99]].tolist() == approx([0, 0.58, 0.8, 0], abs=0.01)
    settled = results["people"].allocations
    shares = settled[settled[DECAY] == 0.9].set_index("allocation").share_of_agents
    assert min(shares[0.35], shares[1.0]) > 4 * shares[0.6]


def test_the_gains_fall_short_of_those_reported_for_people():
    table, _ = analysed("prediction")
    shipped, herding = (table.loc[name] for name in table.index.unique(0))
    assert (table["none"] == 0).all()
    assert shipped["choice"].between(0, 1).all()
    assert shipped[["reward", "both"]].stack().between(1, 5.5).all()
    assert herding["choice"].between(11.5, 16).all()
    assert table.max(axis=None) < 19


def test_each_kind_of_decider_is_found_on_its_own_curve():
    table, _ = analysed("optimal_performance")
    optimal, cautious = (table.loc[name] for name in table.index.unique(0))
    assert optimal.aic.idxmin() == "optimal"
    assert cautious.aic.idxmin() == "maximin_timing"
    assert cautious.value["maximin_timing"] == approx(0.5, abs=0.02)
    assert cautious.rmse["reward_accuracy"] < 0.01
    p = np.linspace(0.1, 0.3, 2001)
    assert p[ddm.performance_curve(p).argmax()] == approx(0.174, abs=1e-3)


def test_what_matters_is_how_many_one_sees():
    table, _ = analysed("networks")
    easy, found, hard = (table.loc[name] for name in table.index.unique(0))
    plain, ranked = "reward_feedback", "ranked_reward_feedback"
    for measure, expected in (
        (easy, [0.865, 0.852, 0.841, 0.850, 0.853, 0.853]),
        (found, [0.012, 0.297, 0.074, 0.287, 0.239, 0.280]),
        (hard, [0.433, 0.464, 0.360, 0.455, 0.464, 0.447]),
    ):
        values = [*measure.loc[(plain, "complete"), [1, 2]], *measure.loc[plain][40]]
        assert [*values, measure[40][ranked, "complete"]] == approx(expected, abs=1e-3)
    assert easy.loc[(plain, "complete")].is_monotonic_decreasing
    assert found.loc[(plain, "complete"), 2:].is_monotonic_decreasing
    assert np.ptp(found.loc[(plain, "ring"), 3:]) < 0.01
    assert (hard.loc[(plain, "complete"), 5:] < hard[1][plain, "complete"]).all()


def test_the_command_draws_a_figure(tmp_path, monkeypatch, capsys):
    assert {f"{name}.png" for name in command.NAMES} <= {p.name for p in command.FIGURES.iterdir()}
    monkeypatch.setattr(command, "FIGURES", tmp_path)
    with plt.rc_context():
        command.main(["perils_and_pleasures"])
    assert plt.imread(tmp_path / "perils_and_pleasures.png").std() > 0
    assert "found_optimum" in capsys.readouterr().out
