"""Every kind of work, small and large, on inputs that the other benchmarks do not use."""

import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import networkx as nx
from stopwatch import seconds

import socialddm
from socialddm.rules import Bias, bias


@bias(crowd_bias=Bias())
def crowd(p, arm, me):
    return p.crowd_bias * arm.share


TD = {"learning_rate": 0.3, "inverse_temperature": 5}
HERD = {"model": "td+choice_feedback", "choice_bias": 0.2} | TD
BOTH = HERD | {"model": "td+choice_feedback+held_reward_feedback", "reward_bias": 0.3}
TIMED = {"model": "td+choice_feedback+ddm", "learning_rate": 0.3, "choice_bias": 0.2}
TIMED |= {"drift_scale": 3, "a": 1.5, "t0": 0.3}
DRAWN = HERD | {"learning_rate": {"distribution": "beta", "a": 2, "b": 5}}
FOUR_ARMS = {"kind": "bernoulli", "means": [0.2, 0.4, 0.6, 0.8]}

SCENARIOS = {
    "Complex rising optimum, both feedbacks": {"game": "complex_rising_optimum", "agents": [BOTH]},
    "Four Bernoulli arms": {"game": FOUR_ARMS, "agents": [HERD]},
    "Drifting Gaussian arms": {"game": {"kind": "gaussian", "means": [0, 1], "drift": 0.1}},
    "Parameters from a distribution": {"agents": [DRAWN]},
    "A ring of 50": {"network": nx.cycle_graph(50)},
    "A random network for each group of 20": {"network": {"kind": "random", "size": 20}},
    "Mixed, with a demonstrator": {
        "agents": [{"count": 1, "script": "A"}, HERD | {"count": 2}, BOTH]
    },
    "Diffusion agents": {"agents": [TIMED]},
    "A user's part": {"agents": [{"model": "td+crowd", "crowd_bias": 0.2} | TD]},
}


def run(keys, agents, **options):
    keys = {"agents": [HERD]} | keys
    network = keys.get("network", {"size": 5})
    size = network["size"] if isinstance(network, dict) else len(network)
    return socialddm.run(keys, groups=max(agents // size, 1), workers=1, **options)


def row(label, times):
    print(f"| {label} | {' | '.join(f'{time * 1e3:,.0f} ms' for time in times)} |", flush=True)


def simulating():
    print("| 150 trials of | 100 agents | 50,000 agents | 100 agents in Mesa |")
    for label, keys in SCENARIOS.items():
        jobs = partial(run, keys, 100), partial(run, keys, 50_000)
        row(label, [seconds(job, 2) for job in (*jobs, partial(run, keys, 100, engine="mesa"))])


def jobs_for(people, folder):
    result, names = run({"agents": [DRAWN]}, people), count()
    trials, timed = result.trials, run({"agents": [TIMED]}, people).trials
    four = run({"game": FOUR_ARMS}, people).trials
    trials.to_csv(folder / "data.csv", index=False)
    fit = partial(socialddm.fit, workers=1)
    pooled = fit(trials, HERD["model"], pooling="complete")
    return {
        "Simulate, and build the trial table": lambda: run({}, people).trials,
        "Save results, report included": lambda: result.save(folder / str(next(names))),
        "Read a CSV file": lambda: socialddm.read_trials(folder / "data.csv"),
        "Fit each person, four parameters": lambda: fit(trials, HERD["model"], pooling="none"),
        "The same, four arms": lambda: fit(four, HERD["model"], pooling="none"),
        "The same, a user's part": lambda: fit(trials, "td+crowd", pooling="none"),
        "Fit all as one": lambda: fit(trials, HERD["model"], pooling="complete"),
        "Pool partially": lambda: fit(trials, HERD["model"], pooling="partial"),
        "Fit diffusion agents, all as one": lambda: fit(timed, TIMED["model"], pooling="complete"),
        "Shuffle test": lambda: socialddm.shuffle_test(pooled, workers=1),
        "Predictive check": lambda: socialddm.predictive_check(pooled, workers=1),
    }


def analysing():
    print("\n| 150 trials of | 20 people | 1,000 people |")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        sizes = jobs_for(20, Path(small)), jobs_for(1000, Path(large))
        for label in sizes[0]:
            row(label, [seconds(jobs[label], 1) for jobs in sizes])


def main():
    simulating()
    analysing()


if __name__ == "__main__":
    main()
