import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import socialddm
from socialddm import InputError, plots
from tests.toy import Toy


def new_axes():
    return Figure().add_subplot()


def test_users_text_stays_text_and_the_page_stands_alone():
    nasty = r"<script>$\nonsense{$"
    conditions = [{"name": nasty, "tag": nasty}, {"name": "_b", "scale": 2}]
    scenario = {"kind": Toy, "description": nasty, "conditions": conditions}
    result = socialddm.run(scenario)
    page = result.report()
    for html in (page, result._repr_html_()):
        assert "<script>" not in html
        assert "&lt;script&gt;" in html
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 2


@pytest.mark.parametrize(
    "keys",
    [
        {"conditions": [{"name": "a"}, {"name": "b", "scale": 2}], "sweep": {"steps": [1, 2]}},
        {"sweep": {"seed": [1, 2], "scale": [1, 2], "tag": ["a", "b"]}},
        {"runs": 1, "conditions": [{"name": "a"}, {"name": "b", "scale": 2}]},
    ],
)
def test_any_design_gets_a_figure(keys):
    assert socialddm.run({"kind": Toy, **keys}).report().count("<img") == 2


def test_one_key_gives_a_curve_in_order_with_its_intervals():
    summary = socialddm.run({"kind": Toy, "sweep": {"scale": [3, 1, 2]}}).summary
    ax = plots.sweep(summary, "mean", "scale", ax=new_axes())
    np.testing.assert_allclose(ax.lines[0].get_ydata(), summary["mean"][1] * np.array([1, 2, 3]))
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == (summary.mean_low.min(), summary.mean_high.max())


def test_a_sweep_is_drawn_from_the_result_itself():
    result = socialddm.run({"kind": Toy, "sweep": {"scale": [1, 2, 3]}})
    ax = plots.sweep(result, "mean", "scale", ax=new_axes())
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), result.summary["mean"])


def test_two_keys_give_a_heat_map():
    sweep = {"scale": [2, 1, 3], "coin.shift": [0, 10]}
    summary = socialddm.run({"kind": Toy, "sweep": sweep}).summary
    ax = plots.sweep(summary, "mean", "scale", "coin.shift", ax=new_axes())
    expected = summary["mean"][2] * np.array([1, 2, 3]) + np.array([[0], [10]])
    np.testing.assert_allclose(ax.images[0].get_array(), expected)
    with pytest.raises(InputError, match="differ in those keys alone"):
        plots.sweep(summary, "mean", "scale")


def test_a_result_shows_its_measures_and_suggests_tables():
    result = socialddm.run({"kind": Toy})
    assert f"{result.summary['mean'].item():.3f} ± " in repr(result)
    with pytest.raises(AttributeError, match="Did you mean 'trials'"):
        _ = result.trails


def test_a_heat_map_gives_every_cell_the_same_decimals():
    rows = pd.DataFrame({"a": [1, 1, 2, 2], "b": [1, 2, 1, 2], "y": [0, 0.00313, 0.222, 0.34]})
    ax = plots.sweep(rows, "y", "a", "b", ax=new_axes())
    assert sorted(text.get_text() for text in ax.texts) == ["0.000", "0.003", "0.222", "0.340"]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("graph", [nx.Graph, nx.DiGraph])
def test_a_network_is_drawn_without_a_warning(graph):
    assert len(plots.network(nx.cycle_graph(4, graph), ax=new_axes()).texts) == 4


def test_a_legend_stays_clear_of_the_lines():
    result = socialddm.run("perils_of_feedback", groups=8)
    ax = plots.allocations(result, ax=Figure((6.4, 4.2), layout="constrained").add_subplot())
    ax.figure.draw_without_rendering()
    legend = ax.get_legend().get_window_extent().transformed(ax.transData.inverted())
    assert legend.y0 > result.allocations.share_of_trials.max()
    assert "found_optimum" not in repr(result)  # these agents start at the optimum
    with pytest.raises(InputError, match="whole result"):
        plots.allocations(result.allocations)
