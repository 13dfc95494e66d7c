"""Steps a second on one core: the labs' sweeps, beside a compiled loop that scans every target."""

import math
from functools import partial

import numba
import numpy as np
from stopwatch import seconds

import socialddm
from socialddm.foraging import RandomSearch, ScentFollowing

SEARCH_LAB = ("random_search", "search_longer", "search_seeds", "search_scale")
SCENT_LAB = ("scent_gradient", "scent_drift", "scent_threshold")


@numba.njit
def scanning_search(rng, runs, steps, count, half, scale):
    """Random search as one would first write it. It returns the mean reward."""
    reward = 0
    for _ in range(runs):
        xs, ys = rng.uniform(-half, half, count), rng.uniform(-half, half, count)
        live, x, y = np.ones(count, np.bool_), 0.0, 0.0
        for _ in range(steps):
            length, heading = rng.gamma(4.0, scale), rng.uniform(0, math.tau)
            x = min(max(x + length * math.cos(heading), -half), half)
            y = min(max(y + length * math.sin(heading), -half), half)
            reward += eat(xs, ys, live, x, y)
    return reward / runs


@numba.njit
def scanning_scent(rng, runs, drift, threshold):
    """The accumulator in the lab's world, likewise."""
    reward = 0
    for _ in range(runs):
        xs, ys = rng.uniform(-100, 100, 250), rng.uniform(-100, 100, 250)
        live, carries = np.ones(250, np.bool_), {(0, 0): rng.random() < 0.1}
        x = y = to_go = 0
        heading, evidence, last = rng.integers(0, 4), 0.0, 0.0
        for _ in range(200):
            if to_go:
                x, y, to_go = x + (1, 0, -1, 0)[heading], y + (0, 1, 0, -1)[heading], to_go - 1
            else:
                scent = 0.0
                for i in range(250 * carries.setdefault((x, y), rng.random() < 0.1)):
                    if live[i]:
                        scent += 1000 * math.exp(-((xs[i] - x) ** 2 + (ys[i] - y) ** 2) / 2)
                for _ in range(10):
                    sign = np.sign(scent + rng.normal() - last)
                    evidence += drift * sign * 0.1 + math.sqrt(0.1) * rng.normal()
                    if abs(evidence) >= threshold:
                        if rng.random() < (0.2 if evidence > 0 else 0.8):
                            heading = rng.integers(0, 4)
                        to_go, evidence, last = 1 + int(rng.exponential(2.0)), 0.0, scent
                        break
            reward += eat(xs, ys, live, x, y)
    return reward / runs


@numba.njit
def eat(xs, ys, live, x, y):
    found = 0
    for i in range(len(xs)):
        if live[i] and (xs[i] - x) ** 2 + (ys[i] - y) ** 2 <= 1:
            live[i], found = False, found + 1
    return found


def timed(work):
    """The outcome, and the time."""
    return work(), seconds(work, 2)


def ours(scenario):
    result, time = timed(lambda: socialddm.run(scenario, workers=1))
    return result, int(result.agents.steps.sum()), time


def scanning(kind):
    rng, given = np.random.default_rng(1), kind.forager.parameters
    if kind.scent:
        return timed(partial(scanning_scent, rng, kind.runs, given["drift"], given["threshold"]))
    world = (kind.steps, kind.targets.count, kind.boundary[0], given["scale"])
    return timed(partial(scanning_search, rng, kind.runs, *world))


def main():
    print("Million steps a second, and mean reward: ours | a loop that scans every target")
    for lab in (SEARCH_LAB, SCENT_LAB, ("scent_wide_drift", "scent_wide_threshold")):
        totals = np.zeros(2)
        for name in lab:
            result, steps, time = ours(name)
            totals += steps, time
            line = f"{name:22}{steps / time / 1e6:6.1f}{result.summary.reward.mean():8.2f}"
            if name not in ("scent_gradient", "search_seeds") and "wide" not in name:
                rewards, times = zip(*(scanning(c.kind) for c in result.conditions), strict=True)
                line += f" |{steps / sum(times) / 1e6:6.1f}{np.mean(rewards):8.2f}"
            print(line)
        print(f"{'  all of these':22}{totals[0] / totals[1] / 1e6:6.1f}")

    print("\nNanoseconds a step at equal density: ours, used up | ours, regrowing | scanning")
    for count in (100, 1000, 100_000):
        half = math.sqrt(count)
        costs = []
        for regrow in ("never", 0):
            world = {"boundary": [half, half], "targets": {"count": count, "regrow": regrow}}
            _, steps, time = ours({"kind": "search", "runs": 10, "steps": 200_000, **world})
            costs.append(time / steps)
        rng, steps = np.random.default_rng(1), 200_000_000 // count
        costs.append(timed(partial(scanning_search, rng, 1, steps, count, half, 0.5))[1] / steps)
        print(f"{count:7,} targets", *(f"{cost * 1e9:9,.0f}" for cost in costs))

    print("\nMicroseconds a step in Mesa")
    for model in (RandomSearch, ScentFollowing):
        time = timed(lambda model=model: model(seed=1, steps=2000).finish())[1]
        print(f"{model.__name__:22}{time / 2000 * 1e6:6.0f}")


if __name__ == "__main__":
    main()
