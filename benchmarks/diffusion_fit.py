"""The seven-parameter diffusion fit against hddm-wfpt with Nelder-Mead, on one core.

With --lapses, how contaminants move the default fit instead. That needs no peer.
"""

import sys

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from stopwatch import once

import socialddm
from socialddm import ddm

NAMES = ("v", "a", "z", "t0", "sv", "sz", "st0")
SETTINGS = {
    "Fast decisions": (2.0, 1.0, 0.5, 0.5, 0.5, 0.5, 0.2),
    "Typical": (1.0, 1.5, 0.45, 0.3, 1.0, 0.2, 0.15),
    "Cautious": (-1.5, 2.2, 0.55, 0.35, 0.8, 0.3, 0.25),
}


def ours(trials):
    fit = socialddm.fit(trials, "ddm", free=NAMES, fixed={"lapse": 0}, workers=1)
    return fit.estimates.loc[0, list(NAMES)].to_dict()


def theirs(trials):
    """One run of SciPy's Nelder-Mead, from a plausible start, to its default tolerances."""
    from hddm_wfpt import wfpt

    signed = np.where(trials["choice"] == "upper", trials["rt"], -trials["rt"])

    def cost(x):
        v, a, z, t0, sv, sz, st0 = x
        if min(a, t0, sv, sz, st0, z - sz / 2, 1 - z - sz / 2) < 0:
            return np.inf
        return -wfpt.pdf_array(signed, v, sv, a, z, sz, t0 + st0 / 2, st0, logp=True).sum()

    start = [np.sign(signed.mean()), 1.5, 0.5, 0.9 * trials["rt"].min(), 0.5, 0.2, 0.1]
    found = minimize(cost, start, method="Nelder-Mead", options={"maxfev": 5000})
    return dict(zip(NAMES, found.x, strict=True))


def timed(fit, trials):
    """The CPU time, and the exact log-likelihood of the estimates."""
    estimates, seconds = once(fit, trials)
    return seconds, ddm.logpdf(trials["rt"], trials["choice"], **estimates).sum()


def speed():
    ours(ddm.simulate(50, v=1, a=1, t0=0.3, seed=0))  # compiles
    for label, values in SETTINGS.items():
        trials = ddm.simulate(1000, **dict(zip(NAMES, values, strict=True)), seed=1)
        (mine, height), (peer, peers_height) = timed(ours, trials), timed(theirs, trials)
        print(
            f"{label:16} {mine:5.2f} s against {peer:5.2f}: {peer / mine:4.1f}×, "
            f"log-likelihood {height:.4f} against {peers_height:.4f}"
        )


def lapses(people=90, n=500):
    """The mean change in v and a, from the fit of the clean trials with lapse at 0."""
    rng = np.random.default_rng(1)
    v, a = np.resize([(2, 1), (1, 1.5), (2.5, 2)], (people, 2)).repeat(n, axis=0).T
    clean = ddm.simulate(people * n, v=v, a=a, t0=0.3, seed=1)
    clean["participant"] = np.arange(people).repeat(n)

    def estimates(trials, **options):
        return socialddm.fit(trials, "ddm", pooling="none", **options).estimates[["v", "a"]]

    base = estimates(clean, fixed={"lapse": 0})
    for label, count, longest in (
        ("None", 0, 0),
        ("3% within 0.25 s", 15, 0.25),
        ("5% within 2 s", 25, 2),
        ("5% within 10 s", 25, 10),
    ):
        who = np.arange(people).repeat(count)
        added = {"participant": who, "rt": rng.uniform(0, longest, len(who))}
        added["choice"] = rng.choice(["upper", "lower"], len(who))
        trials = pd.concat([clean, pd.DataFrame(added)], ignore_index=True) if count else clean
        for name, options in (("default", {}), ("lapse at 0", {"fixed": {"lapse": 0}})):
            change = (estimates(trials, **options) / base - 1).mean()
            print(f"{label:18} {name:11} v {change['v']:+.1%}, a {change['a']:+.1%}")


def main():
    if "--lapses" in sys.argv:
        lapses()
    else:
        speed()


if __name__ == "__main__":
    main()
