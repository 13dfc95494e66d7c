import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import entr, expit, ndtr

from socialddm import InputError
from socialddm.design import Experiment, delay_discounting, design_grid
from socialddm.design.table import DesignTable


def test_the_design_chosen_has_nearly_the_greatest_information():
    experiment, shares = delay_discounting(seed=0), []
    now, delay = (experiment.designs[[name]].to_numpy() for name in ("now", "delay"))
    for _ in range(8):
        logk, noise = experiment.posterior[:1000].to_numpy().T
        p = 0.01 + 0.98 * ndtr((100 / (1 + np.exp(logk) * delay) - now) / noise)
        gain = entr(p.mean(1)) + entr(1 - p.mean(1)) - (entr(p) + entr(1 - p)).mean(1)
        offer = experiment.next_design()
        shares.append(gain[((now == offer.now) & (delay == offer.delay))[:, 0]][0] / gain.max())
        experiment.record(offer, 100 / (1 + 0.03 * offer.delay) > offer.now)
    assert np.mean(shares) > 0.95


@pytest.mark.parametrize("target", ["weak", "strong"])
def test_aims_at_its_target(target):
    def predict(design, p):
        return expit(np.where(design.about == "weak", p.weak, 5 * p.strong) - design.level)

    designs = design_grid(about=["weak", "strong"], level=np.linspace(-3, 3, 1000))
    priors = {"weak": stats.norm(), "strong": stats.norm()}
    experiment = Experiment(designs, predict, priors, targets=target, seed=0)
    for trial in range(8):
        experiment.record(experiment.next_design(), trial % 2)
    assert set(experiment.trials.about) == {target}


def test_stops_at_max_trials_or_when_precise_enough(threshold_task, run):
    assert run(threshold_task(max_trials=3), 3).next_design() is None
    experiment = threshold_task(stop_at_sd={"threshold": 0.3})
    while experiment.next_design():
        run(experiment, 1)
    sd = experiment.history.query("parameter == 'threshold'").sd
    assert sd.iloc[-1] <= 0.3 < sd.iloc[:-1].min()


def test_without_repeats_each_design_comes_once(threshold_task, run):
    experiment = threshold_task(designs={"level": [0.1, 0.2, 0.2, 0.1 * 3, 2.0]}, repeats=False)
    experiment.record({"level": 0.3}, None)
    assert run(experiment, 3).next_design() is None
    assert sorted(experiment.trials.level) == [0.1, 0.2, 0.3, 2.0]


def test_crowding_follows_its_definition():
    table = DesignTable(design_grid(a=[1, 10, 1000], b=["x", "y"], same=7))
    past = [table.design(0), table.design(3), table.design(3)]
    ranks = design_grid(a=[0, 0.5, 1], b=[0, 1]).to_numpy()
    density = sum(stats.multivariate_normal(ranks[row], 1 / 9).pdf(ranks) for row in (0, 3, 3))
    assert table.crowding(past) == pytest.approx(density / density.max())


def test_the_penalty_spreads_designs(threshold_task, run):
    counts = [run(threshold_task(repeat_penalty=x), 30).trials.level.nunique() for x in (0, 10)]
    assert counts[1] > counts[0]


def test_a_miss_counts_as_a_trial_and_teaches_nothing(threshold_task):
    experiment = threshold_task(max_trials=3)
    before = experiment.summary()
    for missed in (None, np.nan, pd.NA):
        experiment.record(experiment.next_design(), missed)
    assert experiment.summary().equals(before)
    assert experiment.next_design() is None


def test_a_design_may_come_in_any_usual_form(threshold_task):
    table = pd.DataFrame({"level": [0.123]})
    forms = [{"level": 0.123}, table, table.iloc[0], next(table.itertuples())]
    summaries = []
    for design in forms:
        experiment = threshold_task()
        experiment.record(design, np.True_, rt=np.float64(0.5))
        summaries.append(experiment.summary())
        assert experiment.trials.to_dict("records") == [
            {"trial": 1, "level": 0.123, "response": 1, "rt": 0.5}
        ]
    assert all(summary.equals(summaries[0]) for summary in summaries)


def test_fields_keep_their_types_and_may_have_any_name():
    designs = {"values": [1, 2], "items": ["a", "b"], "size": [0.5, 1.5]}
    experiment = Experiment(
        designs, lambda d, p: expit(p.keys * d.values + (d.items == "a")), {"keys": stats.norm()}
    )
    design = experiment.next_design()
    assert [type(x) for x in (design.values, design.items, design["size"])] == [int, str, float]
    experiment.record(design, 1)
    assert experiment.summary().loc["keys", "mean"] > 0


def test_looking_and_mutating_change_nothing(threshold_task, run):
    def careless(design, p):
        design.level[...] *= 2
        p.threshold[...] *= 2
        return expit(p.slope * (design.level - p.threshold) / 2)

    experiment = threshold_task(careless)
    for _ in range(6):
        assert experiment.next_design() == experiment.next_design()
        for table in (experiment.posterior, experiment.summary(), experiment.designs):
            table.iloc[:] = 0
        run(experiment, 1)
    pd.testing.assert_frame_equal(experiment.history, run(threshold_task(), 6).history)


@pytest.mark.parametrize("wrong", [np.nan, 1.2, -0.1])
def test_a_faulty_function_leaves_the_session_intact(wrong, threshold_task, run, tmp_path):
    faulty = []

    def predict(design, p):
        chance = expit(p.slope * (design.level - p.threshold))
        return np.where(p.threshold > -5, wrong, chance) if faulty else chance

    experiment = run(threshold_task(predict, session=tmp_path / "s"), 3)
    saved = (tmp_path / "s").read_bytes()
    faulty.append(True)
    for action in (experiment.next_design, lambda: experiment.record({"level": 1}, 1)):
        with pytest.raises(InputError, match=rf"returned {wrong}.* level = .* threshold = "):
            action()
    faulty.clear()
    assert (tmp_path / "s").read_bytes() == saved
    assert run(experiment, 5).history.equals(run(threshold_task(), 8).history)


def test_an_impossible_response_is_refused(threshold_task):
    experiment = threshold_task(lambda design, p: design.level > p.threshold)
    experiment.record({"level": 0.0}, 1)
    with pytest.raises(InputError, match="No particle allows"):
        experiment.record({"level": 1.0}, 0)
    assert len(experiment.trials) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"designs": {"level": []}}, "empty"),
        ({"designs": {"level": [[1], [2]]}}, "numbers or labels"),
        ({"designs": {"level": [1], "response": [1]}}, "Rename"),
        ({"designs": {"level": [1, np.nan]}}, "level = nan"),
        ({"priors": {"threshold": 1.0}}, "fixed"),
        ({"priors": {"threshold": stats.beta}}, "scipy.stats distribution"),
        ({"priors": {"threshold": stats.norm(0, -1)}}, "Check its arguments"),
        ({"fixed": {"slope": 1}}, "both"),
        ({"targets": "treshold"}, "Did you mean 'threshold'"),
        ({"stop_at_sd": {"slope": 0}}, "stop_at_sd"),
        ({"max_trials": 2.5}, "max_trials"),
        ({"seed": -1}, "seed"),
        ({"responses": ["a", "a"]}, "different labels"),
        ({"responses": 2.5}, "different labels"),
        ({"responses": 3}, "one for each response"),
        ({"predict": lambda design, p: None}, "returned nothing"),
        ({"predict": lambda design, p: np.ones(7)}, "element by element"),
        ({"predict": lambda design, p: [0.5, 0.2, 0.2]}, "add up to 0.9"),
    ],
)
def test_bad_set_ups_are_explained(options, message, threshold_task):
    with pytest.raises(InputError, match=message):
        threshold_task(**options)


@pytest.mark.parametrize(
    ("design", "response", "message"),
    [
        ({"level": 1}, "1", "must be 0 or 1"),
        ({"level": 1}, -1, "must be 0 or 1"),
        ({"level": 1}, ["left"], "must be 0 or 1"),
        ({"level": "1"}, 1, "must be a number"),
        (None, 1, "needs a value for level"),
    ],
)
def test_bad_trials_are_explained(design, response, message, threshold_task):
    with pytest.raises(InputError, match=message):
        threshold_task().record(design, response)
