"""Two-parameter fits for each person, against cpm-toolbox with Numba and five starts."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from cpm.applications.reinforcement_learning import RLRW
from cpm.optimisation import FminBound, minimise
from stopwatch import in_turn

import socialddm

AGENT = {
    "model": "td",
    "initial_value": 0.5,  # where cpm-toolbox starts two arms
    "learning_rate": {"distribution": "beta", "a": 2, "b": 3},
    "inverse_temperature": {"distribution": "uniform", "loc": 1, "scale": 7},
}


def theirs(trials):
    data = pd.DataFrame(
        {"ppt": trials.group, "arm_left": 1, "arm_right": 2, "response": trials.choice.cat.codes}
    )
    data = data.assign(
        reward_left=trials.reward, reward_right=trials.reward, observed=data.response
    )
    np.random.seed(1)  # its starts come from the global state
    optimiser = FminBound(
        model=RLRW(data[data.ppt == 0], parameters_settings=[[0.5, 0, 1], [5, 0, 10]]),
        data=data.groupby("ppt"), minimisation=minimise.LogLikelihood.bernoulli,
        number_of_starts=5, ppt_identifier="ppt", approx_grad=True,
    )  # fmt: skip
    optimiser.optimise()
    return -optimiser.export()["fun"].to_numpy()


def ours(trials):
    options = {"fixed": {"initial_value": 0.5}, "bounds": {"inverse_temperature": (0, 10)}}
    return socialddm.fit(
        trials, "td", pooling="none", workers=1, **options
    ).estimates.log_likelihood


def main():
    warnings.simplefilter("ignore")
    for people in (30, 300):
        game = {"kind": "bernoulli", "means": [0.7, 0.3], "reverse_every": 50}
        keys = {"groups": people, "network": {"size": 1}, "game": game, "agents": [AGENT]}
        trials = socialddm.run(keys).trials
        mine, peer = np.divide(in_turn([partial(f, trials) for f in (ours, theirs)], 3), people)
        lead = ours(trials) - theirs(trials)
        print(f"{people} people: {mine * 1e3:.2f} ms against {peer * 1e3:.1f}: {peer / mine:.0f}×")
        print(f"  0.01 lower: ours {(lead < -0.01).sum()}, theirs {(lead > 0.01).sum()}")


if __name__ == "__main__":
    main()
