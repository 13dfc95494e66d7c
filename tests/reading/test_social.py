import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from socialddm import InputError, read_trials
from socialddm.core.graphs import read_network


def sight(trials):
    return dict(zip(trials.participant, trials.neighbours, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        "1,2\n2,10\n",
        "1 2\n2   10\n",
        "# who sees whom\n1\t2\n2\t10",
        "1 2 {}\n2 10 {'weight': 2}\n",
        "1 2 0.5\n2 10 1.0\n",
        "Source;Target;Weight\n1;2;0,5\n2;10;1\n1;10;0\n",
        "weight,to,from\n1,2,1\n1,10,2\n",
        "Our network\n\nleft,right\n1.0,2.0\n2.0,10.0\n",
        "player1,player2\n1,2\n2,10\n2,2\n",
        "from,to\n1,2\n2,1\n2,10\n10,2\n".encode("utf-16"),
    ],
)
def test_edge_lists(saved, content):
    graph = read_network(saved(content))
    assert nx.utils.graphs_equal(graph, nx.Graph([(1, 2), (2, 10)]))


@pytest.mark.parametrize("pair", [("Ann", "Bob"), ("u", "v"), ("player1", "player2")])
def test_a_first_edge_is_not_taken_for_a_header(saved, pair):
    graph = read_network(saved(f"{pair[0]},{pair[1]}\n{pair[1]},player3\nplayer4,\n"))
    assert (graph.number_of_nodes(), graph.number_of_edges()) == (4, 2)


def test_direction(saved, tmp_path):
    assert list(read_network(saved("1,2\n"), directed=True).edges) == [(1, 2)]
    for content in ("observer,seen\n2,1\n", "1,2\n2,3\n3,2\n"):
        graph = read_network(saved(content))
        assert graph.has_edge(1, 2) and not graph.has_edge(2, 1)
    nx.write_graphml(nx.DiGraph([(1, 2)]), tmp_path / "g.graphml")
    assert nx.utils.graphs_equal(read_network(tmp_path / "g.graphml"), nx.DiGraph([(1, 2)]))
    assert read_network(tmp_path / "g.graphml", directed=False).has_edge(2, 1)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("0,1,1\n1,0,1\n1,1,0\n", "g.csv", "one edge on each row"),
        ("1 2 3\n2 3 4\n", "g.txt", "one edge on each row"),
        ("source,target\n", "g.csv", "no edges"),
        ("1,2\n2,3\n3,x\n", "g.csv", "row 3: 'x'"),
        ("<graphml>", "g.graphml", "cannot be read"),
        ("<html/>", "g.graphml", "not valid GraphML"),
    ],
)
def test_what_is_no_network(saved, content, name, message):
    with pytest.raises(InputError, match=message):
        read_network(saved(content, name))


def test_a_network_becomes_neighbours(lab, saved):
    trials = read_trials(lab, network=nx.DiGraph([(1, 2), (3, 2), (3, 4), (4, 5)]))
    assert sight(trials) == {1: "", 2: "1;3", 3: "", 4: "", 5: "4", 6: ""}
    assert "different groups: 1 edge" in " ".join(trials.attrs["notes"])
    with pytest.raises(InputError, match="nodes 0 match no participant"):
        read_trials(lab, network=nx.path_graph(6))
    ungrouped = read_trials(lab, {"group": None}, network=saved("1,2\n3,4\n4,5\n"))
    assert ungrouped.groupby("group").participant.nunique().tolist() == [2, 3, 1]


def test_a_network_of_seats_serves_every_group(lab):
    trials = read_trials(lab.assign(subject=lab.subject % 3), network=nx.path_graph(3))
    assert (trials.neighbours == trials.participant.map({0: "1", 1: "0;2", 2: "1"})).all()


@pytest.mark.parametrize("edges", [[], [(1, 2)], [(1, 2), (3, 2)]])
def test_neighbours_survive_csv(lab, saved, edges):
    trials = read_trials(lab, network=nx.DiGraph(edges))
    for source in (saved(trials), pd.read_csv(saved(trials))):
        assert_frame_equal(read_trials(source), trials)


def test_neighbours_with_the_wrong_separator(lab):
    assert set(read_trials(lab.assign(neighbors=[[1, 2]] * len(lab))).neighbours) == {"1;2"}
    with pytest.raises(InputError, match="semicolons"):
        read_trials(lab.assign(neighbours="1,2"))


def test_options_and_their_outcomes(saved):
    table = pd.DataFrame(
        {"l": ["a", "c"], "r": ["b", "a"], "x": [1, 2], "y": [3, 4], "first": [1, 0]}
    )
    trials = read_trials(table, {"offered": "l,r", "outcomes": "x,y", "chose_first": "first"})
    assert trials.choice.cat.categories.tolist() == ["a", "b", "c"]
    assert trials.reward.tolist() == [1, 4]
    assert trials.offered_b.tolist() == [True, False]
    np.testing.assert_array_equal(trials.outcome_c, [np.nan, 2])
    assert_frame_equal(read_trials(saved(trials)), trials)
    with pytest.raises(InputError, match="row 0: 'c' was chosen but is not among the arms on"):
        read_trials(table.assign(choice="c"), {"offered": ["l", "r"]})


def test_counts_with_and_without_ones_own_choice(lab):
    chose = pd.get_dummies(lab.response).astype(int)
    own = chose.groupby(lab.subject).shift()
    everyone = own.groupby([lab.room, lab["round"]]).transform("sum")
    table = lab.assign(n_l=everyone.left, n_r=everyone.right).sample(frac=1, random_state=0)
    trials = read_trials(table, {"total_left": "n_l", "total_Right": "n_r"})
    assert (trials.seen_left.sort_index() == (everyone - own).left.fillna(0)).all()
    with pytest.raises(InputError, match="--column total_left=NAME"):
        read_trials(table, {"seen_left": "n_l", "seen_right": "n_r"})
    with pytest.raises(InputError, match="cannot include their own"):
        read_trials(trials, {"total_left": "seen_left", "total_right": "seen_right"})
    with pytest.raises(InputError, match="Unknown arm 'safe'"):
        read_trials(table, {"total_safe": "n_l"})


def test_each_neighbours_choice_and_reward(lab):
    table = lab.assign(other=["miss", "Right"] * 60, paid=["", "2.5"] * 60)
    trials = read_trials(table, {"seen_choice_1": "other", "seen_reward_1": "paid"})
    assert trials.seen_choice_1.dtype == trials.choice.dtype
    assert trials.seen_choice_1.cat.codes.tolist() == [-1, 1] * 60
    np.testing.assert_array_equal(trials.seen_reward_1, [np.nan, 2.5] * 60)
