"""Do the standard errors cover, and does the search find the highest maximum?"""

import numpy as np
from scipy import optimize
from scipy.stats import qmc

import socialddm
from socialddm.likelihood.maximising.search import climb

MODEL = "td+choice_feedback+reward_feedback"
TRUTH = {"learning_rate": 0.9, "inverse_temperature": 3.4, "choice_bias": 0.05, "reward_bias": 1.0}
START = {"initial_value": 0.5}


def simulated(groups, seed):
    return socialddm.run(
        {"groups": groups, "seed": seed, "agents": [{"model": MODEL} | TRUTH | START]}
    ).trials


def coverage(studies=400):
    trials = simulated(23 * studies, seed=1)
    trials["study"] = trials.group // 23
    found = socialddm.fit(trials, MODEL, pooling="complete", by="study", fixed=START).estimates
    for name, truth in TRUTH.items():
        covered = (found[name] - truth).abs() <= 1.96 * found[f"{name}_se"]
        print(
            f"{name}: truth {truth}, mean {found[name].mean():.4f}, covered in {covered.mean():.1%}"
        )


def exhaustive(units, unit):
    """32,768 points, half of them even in the parameters themselves; 200 climbs; then SciPy."""
    space, own = units.space, np.array([unit])

    def objective(who, points):
        return units.surface(who, space.coefficients(who, points))

    points = qmc.Sobol(4, rng=unit + 1).random(32_768)
    low, high = (np.arcsinh(bound[unit] / space.knee) for bound in (space.low, space.high))
    plain = qmc.scale(points[::2], space.low[unit], space.high[unit])
    points[::2] = (np.arcsinh(plain / space.knee) - low) / (high - low)
    heights = objective(own, points[None])[0]
    cells = np.ravel_multi_index((points * (10, 5, 2, 2)).astype(int).T, (10, 5, 2, 2))
    order = np.argsort(-heights)
    starts = points[order[np.unique(cells[order], return_index=True)[1]]]
    peaks = climb(objective, own.repeat(len(starts)), starts)
    polished = [
        -optimize.minimize(lambda x: -objective(own, x[None])[0], start, bounds=[(0, 1)] * 4).fun
        for start in (peaks.point[peaks.height.argmax()], points[order[0]])
    ]
    return max(peaks.height.max(), *polished)


def missed_maxima(people=1000, seed=2):
    fit = socialddm.fit(simulated(people // 5, seed), MODEL, pooling="none", fixed=START)
    gaps = [exhaustive(fit.units, unit) for unit in range(people)] - fit.estimates.log_likelihood
    print(f"{(gaps > 0.01).sum()} of {people:,} end over 0.01 low; the worst by {gaps.max():.4f}")
    return fit, gaps


def main():
    coverage()
    missed_maxima()


if __name__ == "__main__":
    main()
