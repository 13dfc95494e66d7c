"""Diffusion simulation against ssm-simulators, and the density against hddm-wfpt, on one core."""

import cssm
import numpy as np
from hddm_wfpt import wfpt
from ssms.basic_simulators.simulator import simulator
from stopwatch import in_turn

from socialddm import ddm

SIMPLE = {"v": 1.0, "a": 1.5, "z": 0.45, "t0": 0.3, "sv": 0.0, "sz": 0.0, "st0": 0.0}
FULL = SIMPLE | {"sv": 1.0, "sz": 0.2, "st0": 0.15}
NARROW = {"v": 2.0, "a": 1.0, "z": 0.5, "t0": 0.5, "sv": 0.5, "sz": 0.5, "st0": 0.2}


def compare(label, n, ours, theirs, note=""):
    mine, peer = (time / n for time in in_turn([ours, theirs]))
    print(f"{label:48} {mine * 1e9:6.0f} ns against {peer * 1e9:7.0f}: {peer / mine:5.1f}× {note}")


def simulation(n=20_000):
    rng = np.random.default_rng(1)
    v, a, z = rng.uniform(-2, 2, n), rng.uniform(1, 2, n), rng.uniform(0.3, 0.7, n)
    table = np.column_stack([v, a / 2, z, np.full(n, 0.3)])
    names = ("v", "a", "z", "t", "deadline", "s")
    raw = dict(zip(names, np.float32([*table.T, np.full(n, 999), np.ones(n)]), strict=True))
    peers = {
        "simulator()": lambda: simulator(table, "ddm", n_samples=1, random_state=1),
        "its inner routine": lambda: cssm.ddm(
            **raw, n_samples=1, n_trials=n, random_state=1, return_option="minimal"
        ),
    }
    for name, peer in peers.items():
        compare(
            f"Simulation, against {name}", n, lambda: ddm.simulate(n, v=v, a=a, z=z, t0=0.3), peer
        )


def density(label, p, n):
    trials = ddm.simulate(n, **p, seed=1)
    rt, upper = trials["rt"].to_numpy(), (trials["choice"] == "upper").to_numpy()
    signed, centre = np.where(upper, rt, -rt), p["t0"] + p["st0"] / 2

    def ours():
        return ddm.logpdf(rt, upper, **p)

    def theirs():
        return wfpt.pdf_array(
            signed, p["v"], p["sv"], p["a"], p["z"], p["sz"], centre, p["st0"], logp=True
        )

    compare(
        f"{label}, {n:,} trials",
        n,
        ours,
        theirs,
        f"(peer's error {abs(ours() - theirs()).max():.0e})",
    )


def main():
    simulation()
    for n in (1_000, 100_000):
        density("Simple density", SIMPLE, n)
    for n in (1_000, 20_000):
        density("Full density", FULL, n)
    density("Full density, fast decisions", NARROW, 20_000)


if __name__ == "__main__":
    main()
