import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from socialddm import read_trials
from socialddm.likelihood.reading import describe_trials

DESCRIPTIONS = {
    "toyokawa2022.csv": "141 people in 20 groups made 8,218 choices among 2 arms (risky and sure)",
    "gershman2018.csv": "44 people, each alone, made 8,800 choices among 2 arms (1 and 2)",
    "wagenmakers2008.csv": "17 people, each alone, made 31,516 choices among 2 arms (nonword and",
    "roitman2002.csv": "2 people, each alone, made 6,149 choices among 2 arms (0 and 1)",
}


@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_published_files_need_no_options(data_file, saved, name):
    trials = read_trials(data_file(name))
    assert describe_trials(trials).startswith(DESCRIPTIONS[name])
    assert_frame_equal(read_trials(trials), trials)
    assert_frame_equal(read_trials(saved(trials)), trials)
    assert_frame_equal(read_trials(pd.read_csv(data_file(name))), trials)


def test_wagenmakers_stimulus_and_error_rows(data_file):
    trials = read_trials(data_file("wagenmakers2008.csv"))
    assert (trials.stimulus == trials.stim_cat).all()
    assert (trials.choice.isna() == (trials.response == "error")).all()
    assert trials.rt.max() == 1174.8
    assert any("rows 2714, 2716" in note for note in trials.attrs["notes"])


def test_fontanesi_options(data_file):
    columns = {
        "offered": ["cor_option", "inc_option"],
        "outcomes": ["f_cor", "f_inc"],
        "chose_first": "accuracy",
    }
    t = read_trials(data_file("fontanesi2019.csv"), columns)
    assert (t.choice.astype(int) == np.where(t.accuracy, t.cor_option, t.inc_option)).all()
    assert (t.reward == np.where(t.accuracy, t.f_cor, t.f_inc)).all()
    assert (t.filter(like="offered_").sum(axis=1) == 2).all()
    assert (t.filter(like="outcome_").sum(axis=1) == t.f_cor + t.f_inc).all()


def test_toyokawa_counts_agree_with_the_others_rows(data_file):
    columns = {"total_sure": "socialFreq_safe", "total_risky": "socialFreq_risky"}
    t = read_trials(data_file("toyokawa2022.csv"), columns)
    last = t[t.choice == "sure"].assign(trial=t.trial + 1)[["group", "trial", "participant"]]
    pairs = t.reset_index().merge(last, on=["group", "trial"])
    others = pairs[pairs.participant_x != pairs.participant_y].groupby("index").size()
    # A few rounds were shown to the group but never logged.
    assert (t.seen_sure.fillna(0) == others.reindex(t.index, fill_value=0)).mean() > 0.997
