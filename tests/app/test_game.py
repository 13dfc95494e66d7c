"""The student's game, and the command's refusals. None of this needs the app extra."""

import socket

import numpy as np
import pandas as pd
import pytest

import socialddm
from socialddm.app import server
from socialddm.app.game import MODEL, YOURS, StudentGame
from socialddm.cli import main
from socialddm.core.writing import safe_csv


def played(arms, number=1, feedback="both", trials=None):
    game = StudentGame(number, feedback, trials or len(arms))
    for arm in arms:
        game.play(arm)
    return game


@pytest.mark.parametrize("feedback", ["none", "choice", "reward", "both"])
def test_the_student_sees_what_the_feedback_allows(feedback):
    game = played("ABBAB", feedback=feedback, trials=10)
    last = game.trials.query("trial == 5")
    own, *others = game.seen()
    assert own == ("you", "B", last.reward.iloc[0])
    choices = last.choice[1:] if feedback in ("choice", "both") else [None] * 4
    rewards = last.reward[1:] if feedback in ("reward", "both") else [None] * 4
    assert others == list(zip(last.participant[1:], choices, rewards, strict=True))


def test_the_student_is_paid_by_the_curves_and_cannot_play_on():
    game = played("A" * 25 + "B", trials=25)
    yours = game.trials.query(YOURS)
    assert "".join(yours.choice) == "A" * 25
    assert yours.reward.iloc[-1] == game.settings.game.rewards(np.ones(1))[0, 0]
    assert [seen.reward for seen in game.own] == yours.reward.tolist()


def test_the_agents_respond_to_the_student_only_if_they_see_them():
    def agents(arm, feedback):
        table = played(arm * 60, feedback=feedback).trials
        return table.query("participant != 'you'").choice.tolist()

    assert agents("A", "none") == agents("B", "none")
    assert agents("A", "both") != agents("B", "both")


def test_numbers_deal_out_all_eight_games():
    titles = [StudentGame(number).settings.game.title for number in [*range(60), 0]]
    assert len(set(titles)) == 8
    assert titles[0] == titles[-1]


@pytest.mark.slow
@pytest.mark.parametrize("arms", ["A" * 30, "AB" * 15], ids=["stubborn", "alternating"])
@pytest.mark.parametrize("feedback", ["none", "both"])
def test_any_way_of_playing_is_fitted(arms, feedback):
    row = played(arms, feedback=feedback).estimates()
    assert (row.participant, row.n) == ("you", 30)
    assert row.mean_likelihood > 0.499
    if feedback == "none":
        assert row[["choice_bias", "reward_bias"]].isna().all()


@pytest.mark.slow
def test_a_class_that_shares_a_number_is_fitted_from_one_folder(tmp_path):
    games = [played(arms * 10, number=7) for arms in ("AAB", "ABB", "BAB")]
    for game in games:
        (tmp_path / f"{game.name}.csv").write_bytes(safe_csv(game.trials))
    together = socialddm.fit(tmp_path, MODEL, pooling="none", where=YOURS).estimates
    alone = pd.DataFrame([game.estimates() for game in games])
    assert sorted(together.group) == sorted(game.name for game in games)
    assert together.n.tolist() == [30] * 3
    assert together.log_likelihood.sum() == pytest.approx(alone.log_likelihood.sum(), abs=1)


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["app", "--no-browser", *arguments])
    assert stopped.value.code == 2
    return capsys.readouterr().err


def test_without_the_extra_it_says_how_to_install_it(capsys, monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    assert 'pip install ".[app]"' in refusal(capsys, "--port", "0")


def test_a_port_in_use_is_named(capsys, monkeypatch):
    monkeypatch.setattr(server, "check_installed", lambda: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = refusal(capsys, "--port", str(port))
    assert f"port {port}" in message
    assert "Choose another --port" in message
