from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from socialddm import InputError, read_trials
from socialddm.likelihood.reading import describe_trials, person_columns


def notes(trials):
    return " ".join(trials.attrs["notes"])


def test_usual_names_need_no_mapping(lab):
    trials = read_trials(lab)
    assert list(trials)[:6] == ["group", "participant", "trial", "choice", "reward", "rt"]
    assert trials.rt.tolist() == (lab.RT / 1000).tolist()
    assert "group from 'room'" in notes(trials)
    assert describe_trials(trials[trials.group == 1]) == (
        "3 people in 1 group made 60 choices among 2 arms (left and right) and missed none."
    )


def test_the_source_is_left_alone(lab):
    lab = lab.rename(columns={"payoff": "reward"})
    before = lab.copy()
    trials = read_trials(SimpleNamespace(trials=lab))
    trials.loc[0, ["reward", "room"]] = 77
    assert_frame_equal(lab, before)
    assert not lab.attrs


@pytest.mark.parametrize("columns", [None, {"group": None}, {"block": ["room", "subject"]}])
def test_reading_again_changes_nothing(lab, columns):
    trials = read_trials(lab, columns)
    for again in (read_trials(trials), read_trials(trials, columns)):
        assert_frame_equal(again, trials)
        assert again.attrs == trials.attrs
    some = trials[trials.choice == "left"].iloc[::-1]
    assert_frame_equal(read_trials(some), some)


def test_edits_to_a_table_are_checked(lab):
    trials = read_trials(lab)
    trials.loc[3, "choice"] = np.nan
    assert read_trials(trials).loc[3, ["reward", "rt"]].isna().all()
    with pytest.raises(InputError, match="two rows for trial 1"):
        read_trials(pd.concat([trials, trials]))


def test_two_candidates(lab, saved):
    path = saved(lab.assign(reward=lab.payoff + 1))
    with pytest.raises(InputError, match=r"'reward' and 'payoff'.*--column reward=NAME"):
        read_trials(path)
    trials = read_trials(path, {"reward": "Payoff"})
    assert (trials.reward_original - trials.reward == 1).all()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"chioce": "response"}, "Did you mean 'choice'"),
        ({"choice": "respons"}, "Did you mean 'response'"),
        ({"choice": None}, "--column choice=NAME"),
        ({"reward": ["payoff", "RT"]}, "takes one column"),
        ({"choice": "RT"}, "limit is 32 arms"),
        ({"trial": "payoff"}, "not a whole number"),
        ({"feedback": "RT"}, "none, choice, reward or both"),
    ],
)
def test_a_wrong_mapping(lab, columns, message):
    with pytest.raises(InputError, match=message):
        read_trials(lab, columns)


@pytest.mark.parametrize(
    ("choices", "arms"),
    [
        ([10, 2, 1], [1, 2, 10]),
        ([2.0, np.nan, 1.0], [1, 2]),
        (["10", " 2", "miss", "", "2.0"], [2, 10]),
        (["b", "B ", "b", "A", "NA", "Timeout"], ["A", "b"]),
        (["arm 10", "arm 2"], ["arm 2", "arm 10"]),
        ([1, -1], [-1, 1]),
        (pd.Categorical(["z", "a"], ["z", "unused", "a"]), ["z", "unused", "a"]),
    ],
)
def test_the_order_of_arms(choices, arms):
    assert read_trials(pd.DataFrame({"choice": choices})).choice.cat.categories.tolist() == arms


def test_stated_arms(lab):
    trials = read_trials(lab, arms=["right", "up", "left"])
    assert trials.choice.cat.categories.tolist() == ["right", "up", "left"]
    assert trials.choice.tolist() == lab.response.tolist()
    with pytest.raises(InputError, match="'left' is not among the arms"):
        read_trials(lab, arms=["right", "up"])


@pytest.mark.parametrize("column", ["response", "payoff", "RT"])
def test_a_code_is_refused_until_it_is_explained(lab, saved, column):
    lab[column] = lab[column].astype(object)
    lab.loc[[4, 9], column] = -999
    with pytest.raises(InputError, match=r"data.csv, rows 6 and 11: .*--missed -999"):
        read_trials(saved(lab))
    trials = read_trials(saved(lab), missed=["-999"])
    for role in ("choice", "reward", "rt"):
        assert np.flatnonzero(trials[role].isna()).tolist() == [4, 9]


def test_a_code_for_choices_spares_real_rewards():
    table = pd.DataFrame({"choice": [1, 2] * 30 + [0], "reward": [0, 1, 1] * 20 + [0]})
    with pytest.raises(InputError, match="'0' is never paid"):
        read_trials(table)
    assert read_trials(table, missed=0).choice.isna().sum() == 1
    assert read_trials(table, missed="never").choice.cat.categories.tolist() == [0, 1, 2]


@pytest.mark.parametrize("arms", [(1, 2, 3), (1, 2, 0), ("a", "b", "c")])
def test_a_poor_arm_that_was_seldom_tried_is_an_arm(arms):
    choices = [arms[0], arms[1]] * 30 + [arms[2]] * 2
    rewards = [0, 1, 1] * 20 + [0, int(arms[2] == 0)]
    trials = read_trials(pd.DataFrame({"choice": choices, "reward": rewards}))
    assert len(trials.choice.cat.categories) == 3


def test_none_may_be_an_arm(lab):
    lab["response"] = lab.response.replace("left", "None")
    with pytest.raises(InputError, match="'None' has rewards"):
        read_trials(lab)
    assert read_trials(read_trials(lab, missed="never")).choice.notna().all()
    assert read_trials(lab, missed="none").choice.isna().sum() == (lab.response == "None").sum()


def test_a_choice_needs_its_reward(lab, saved):
    lab.loc[5, "payoff"] = np.nan
    with pytest.raises(InputError, match="row 7: there is a choice but no reward"):
        read_trials(saved(lab))
    assert "reward" not in read_trials(saved(lab), {"reward": "none"})


def test_times_are_converted_once_and_outliers_do_not_decide(lab):
    seconds = lab.assign(RT=lab.RT / 1000)
    seconds.loc[0, "RT"] = 1175
    trials = read_trials(seconds)
    assert trials.rt.tolist() == seconds.RT.tolist()
    assert read_trials(trials[:1]).rt.item() == 1175
    slow = read_trials(lab, rt_unit="s")
    assert read_trials(slow).rt.tolist() == lab.RT.tolist()
    converted = read_trials(lab, rt_unit="ms")
    assert_frame_equal(read_trials(converted, rt_unit="ms"), converted)


def test_a_repeated_trial(saved):
    path = saved("Study\n\nsubject,trial,choice\n7,18,a\n7,19,a\n\n7,18,b\n")
    with pytest.raises(InputError) as error:
        read_trials(path)
    assert str(error.value) == (
        "data.csv, rows 4 and 7: participant 7 has two different choices for trial 18.\n"
        "If these are separate blocks, name that column with --column block=NAME."
    )


def test_the_missing_block_is_suggested_and_a_game_is_one(lab):
    twice = pd.concat([lab.assign(phase="a"), lab.assign(phase="b")])
    with pytest.raises(InputError, match="phase would tell them apart"):
        read_trials(twice)
    assert read_trials(twice.rename(columns={"phase": "game"})).block.tolist() == list(twice.phase)


def test_trial_numbers_are_kept_or_counted(lab):
    lab["block"] = np.tile([1] * 10 + [2] * 10, 6)
    lab.loc[0, "round"] = 10**9
    assert read_trials(lab).trial.tolist() == lab["round"].tolist()
    assert read_trials(lab.drop(columns="round")).trial.tolist() == list(range(1, 11)) * 12


def test_seat_numbers_and_people_who_move(lab):
    assert person_columns(read_trials(lab)) == ["participant"]
    seats = lab.assign(subject=lab.subject % 3)
    assert person_columns(read_trials(seats)) == ["group", "participant"]
    assert describe_trials(read_trials(seats)).startswith("6 people")
    for moved in (
        seats.assign(block=seats.room),
        seats.assign(round=seats["round"] + 20 * seats.room),
    ):
        trials = read_trials(moved)
        assert person_columns(trials) == ["participant"]
        assert "changed groups" in notes(trials)


def test_ids_that_arithmetic_would_merge_stay_apart(saved):
    ids = ["1.1", "1.10", "007", "7", "12345678901234567890", "12345678901234567891", "NA", "JB"]
    path = saved("id,choice\n" + "".join(f"{name},1\n" for name in ids))
    assert read_trials(path).participant.tolist() == ids


def test_several_columns_make_one_label():
    table = pd.DataFrame({"a": ["x/y", "x", "x"], "b": ["z", "y/z", "w"], "choice": 1})
    trials = read_trials(table, {"participant": "a,b"})
    assert trials.participant.nunique() == 3
    assert trials.participant[2] == "x/w"


def test_people_without_a_group_played_alone(lab):
    lab["room"] = lab.room.where(lab.subject > 2)
    assert read_trials(lab).group.nunique() == 4
    lab.loc[50, "room"] = np.nan
    with pytest.raises(InputError, match="the group is blank"):
        read_trials(lab)


def test_feedback_may_be_a_condition_or_a_reward(lab):
    assert set(read_trials(lab.assign(Feedback=" Both")).feedback) == {"both"}
    trials = read_trials(lab.rename(columns={"payoff": "feedback"}))
    assert trials.reward.tolist() == lab.payoff.tolist()
    assert "feedback" not in trials


def test_hbayesdm_and_hddm_files(saved):
    trials = read_trials(saved("subjID\tchoice\toutcome\n1\t1\t-1\n1\t2\t1\n2\t2\t1\n", "a.txt"))
    assert trials[["participant", "trial", "reward"]].values.tolist() == [
        [1, 1, -1],
        [1, 2, 1],
        [2, 1, 1],
    ]
    hddm = pd.DataFrame({"subj_idx": 0, "stim": [1] * 4 + [2] * 4, "rt": 0.6})
    sides = read_trials(saved(hddm.assign(response=[0.0, 0, 0, 1, 1, 1, 1, 0])))
    assert sides.stimulus.tolist() == hddm.stim.tolist()
    accuracy = read_trials(saved(hddm.assign(response=[1.0, 1, 0, 1, 1, 1, 1, 0])))
    assert "stimulus" not in accuracy
