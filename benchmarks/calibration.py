"""How often the shuffle test finds influence in simulated studies, with it and without.

Usage: python benchmarks/calibration.py [STUDIES] [WORD]...  Words pick the cases that contain them.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

import socialddm
from socialddm.likelihood.scoring.problem import Options, Problem
from socialddm.likelihood.shuffling.social import social_table, with_rivals

PEOPLE = {
    "learning_rate": {"distribution": "beta", "a": 2, "b": 2},
    "inverse_temperature": {"distribution": "lognorm", "s": 0.5, "scale": 5},
    "arm_bias_B": 0.1,
}
HABITS = {"arm_bias_B": {"distribution": "normal", "loc": 0.1, "scale": 0.15}}
DRIFTING = {"kind": "gaussian", "means": [0.5, 0.5], "sd": 0.2, "drift": 0.03}
GAMES = ["converging_gaussians", "diverging_gaussians", "simple_rising_optimum"]
CHOICE, REWARD = "td+choice_feedback", "td+reward_feedback"


def study(seed, parts="", people=(), **task):
    agents = {"model": f"td+arm_bias{parts}", **PEOPLE, **dict(people)}
    return socialddm.run({"groups": 23, "seed": seed, "agents": agents} | task, workers=1).trials


def ragged(seed):
    """Groups of 2 to 8. People drop out, some groups stop early, and 5% of rows are lost."""
    trials, draw = study(seed, people=HABITS, network={"size": 8}), np.random.default_rng(seed)
    size, end = draw.integers(2, 9, 23), draw.choice([150, 150, 100, 40], 23)
    leaves = draw.integers(20, 400, (23, 8))[trials.group, trials.participant]
    stays = (trials.trial <= leaves) & (trials.trial <= end[trials.group])
    return trials[
        stays & (trials.participant < size[trials.group]) & (draw.random(len(trials)) > 0.05)
    ]


def remixed(seed):
    trials, draw = study(seed, people=HABITS), np.random.default_rng(seed)
    person = trials.group * 5 + trials.participant
    rooms = np.array([draw.permutation(115) // 5 for _ in range(3)])
    return trials.assign(participant=person, group=rooms[(trials.trial - 1) // 50, person])


def three_games(seed):
    """The same people in each, in an order that depends on the group."""
    blocks = [
        study(seed, people=HABITS, game=game, block=number + 1, trials=50)
        for number, game in enumerate(GAMES)
    ]
    trials = pd.concat(blocks, ignore_index=True)
    return trials.assign(block=(trials.block + trials.group) % 3)


def displays_only(seed, **settings):
    """The table says what each person saw, but not who their group was."""
    trials = study(seed, **settings)
    counts = {}
    for arm in "AB":
        chose = (trials.choice == arm).astype(float)
        others = chose.groupby([trials.group, trials.trial]).transform("sum") - chose
        counts[f"seen_{arm}"] = others.groupby([trials.group, trials.participant]).shift()
    person = trials.group * 5 + trials.participant
    return trials.assign(participant=person, **counts).drop(columns="group")


HERDING = {"parts": "+choice_feedback", "people": {"choice_bias": 0.1, "inverse_temperature": 5}}
RESTLESS = {"parts": "+reward_feedback", "people": {"reward_bias": 0.5}}
CASES = {
    "null, shared liking": (study, [CHOICE, REWARD]),
    "null, ragged groups": (ragged, [CHOICE, REWARD]),
    "null, one ring": (
        partial(study, people=HABITS, groups=1, network={"kind": "ring", "size": 115}),
        [CHOICE, REWARD],
    ),
    "null, remixed groups": (remixed, [CHOICE]),
    "null, three games": (three_games, [CHOICE]),
    "null, displays only": (partial(displays_only, people=HABITS), [CHOICE]),
    "null, each group's own drift": (partial(study, game=DRIFTING), [CHOICE, REWARD]),
    "herding, both parts fitted": (partial(study, **HERDING), [f"{CHOICE}+reward_feedback"]),
    "herding, default": (partial(study, **HERDING), [CHOICE]),
    "herding, displays only": (partial(displays_only, **HERDING), [CHOICE]),
    "herding, each group's own drift": (partial(study, game=DRIFTING, **HERDING), [CHOICE]),
    "reward bias 0.5": (partial(study, **RESTLESS), [REWARD]),
}


def p_values(simulate, models, seeds):
    """A row for each study, and a column for each social part."""
    tables = []
    for seed in seeds:
        trials = simulate(seed)
        for model in models:
            problem = Problem(trials, with_rivals(model), Options())
            table = social_table(problem, shuffles=39, seed=seed, workers=1, gains=False)
            tables.append(table.assign(seed=seed))
    return pd.concat(tables).pivot(index="seed", columns="part", values="p")


def main():
    studies, words = int([*sys.argv, 100][1]), sys.argv[2:] or [""]
    for name, (simulate, models) in CASES.items():
        if any(word in name for word in words):
            for part, p in p_values(simulate, models, range(studies)).items():
                found = f"{(p <= 0.05).sum():3} of {p.count()}"
                print(
                    f"{name:34} {part:16} p <= 0.05 in {found}, mean p {p.mean():.2f}", flush=True
                )
    if any(word in "confusion" for word in words):
        models = ["td", CHOICE, REWARD]
        print(socialddm.recover(models=models, only="confusion", studies=3, groups=8))


if __name__ == "__main__":
    main()
