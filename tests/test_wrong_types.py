"""An argument of the wrong type is a user's mistake like any other."""

import pytest

import socialddm
from socialddm import InputError, plots
from socialddm.bandit import GroupBandit

TD = {"learning_rate": 0.5, "inverse_temperature": 3}
MISTAKES = {
    "Give a fit": lambda result: socialddm.shuffle_test(result.trials),
    "a fit, such": lambda result: socialddm.predictive_check(result.trials),
    "not NoneType": lambda result: socialddm.simulate_fit(None),
    "fixed as a dict": lambda result: socialddm.fit(result, "td", fixed="learning_rate=0.3"),
    "bounds as a dict": lambda result: socialddm.fit(result, "td", bounds=(0, 1)),
    "list of names": lambda result: socialddm.fit(result, "td", by=3),
    "min_trials": lambda result: socialddm.fit(result, "td", min_trials="a"),
    "names, not 2": lambda result: socialddm.read_trials(result, arms=2),
    "name of a folder": lambda result: result.save(None),
    "broadcast": lambda result: socialddm.log_likelihood(
        result, "td", learning_rate=[0.1, 0.2], inverse_temperature=[1, 2, 3], initial_value=0
    ),
    "socialddm.compare": plots.ranking,
    "predictive_check": plots.predicted,
    "fit.social": plots.social_gains,
    "Give a table": plots.response_times,
    "Did you mean 'trials'": lambda result: GroupBandit(trails=3, **TD),
    "not both": lambda result: GroupBandit(seed=1, rng=2, **TD),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_it_is_explained(message):
    result = socialddm.run("perils_of_feedback", groups=1, trials=10)
    with pytest.raises(InputError, match=message):
        MISTAKES[message](result)
