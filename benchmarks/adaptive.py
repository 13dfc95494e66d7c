"""Adaptive trials against badapted's, on one core. `--accuracy` adds the long simulations."""

import logging
import os
import sys
import time
from collections import namedtuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would count as process time

import numpy as np
import pandas as pd
from scipy import stats

from socialddm import design

TRIALS = 20
PRIORS = {"logk": stats.norm(-4.5, 1), "noise": stats.halfnorm(0, 2)}
DESIGNS = design.delay_discounting().designs[["now", "delay"]].astype(float)
Offer = namedtuple("Offer", ["now", "delay"])


def later(now, delay, logk, noise):
    """The one function that both packages call, written as a user would write it."""
    return 0.01 + 0.98 * stats.norm.cdf((100 / (1 + np.exp(logk) * delay) - now) / noise)


def ours(answer, seed, penalty):
    experiment = design.Experiment(
        DESIGNS,
        lambda offer, p: later(offer.now, offer.delay, p.logk, p.noise),
        PRIORS,
        repeat_penalty=penalty,
        seed=seed,
    )

    def trial():
        offer = experiment.next_design()
        experiment.record(offer, answer(offer))

    return trial


def theirs(answer, seed, penalty):
    from badapted.designs import BayesianAdaptiveDesignGenerator
    from badapted.model import Model

    class Discounter(Model):
        n_particles = 5000

        def predictive_y(self, p, offers):
            return later(offers.now.values, offers.delay.values, p.logk.values, p.noise.values)

    class Generator(BayesianAdaptiveDesignGenerator):
        def add_design_response_to_dataframe(self, offer, response):
            rows.append([*offer, response])
            self.data = pd.DataFrame(rows, columns=["now", "delay", "R"])

        @staticmethod
        def df_to_design_tuple(row):
            return Offer(row.now.values[0], row.delay.values[0])

    np.random.seed(seed)
    rows, model = [], Discounter()
    model.prior = PRIORS
    generator = Generator(DESIGNS, penalty_function_option="default" if penalty else None)
    generator.data = pd.DataFrame(columns=["now", "delay", "R"])

    def trial():
        offer = generator.get_next_design(model)
        generator.enter_trial_design_and_response(offer, answer(offer))
        model.update_beliefs(generator.data)

    return trial


def milliseconds(package, person, penalty):
    """The time of each of one simulated person's trials."""
    rng = np.random.default_rng(person)
    truth = [prior.rvs(random_state=rng) for prior in PRIORS.values()]
    trial = package(
        lambda offer: int(rng.random() < later(offer.now, offer.delay, *truth)), person, penalty
    )
    clock = [time.process_time()]
    for _ in range(TRIALS):
        trial()
        clock.append(time.process_time())
    return 1000 * np.diff(clock)


def speed(people=6):
    logging.disable(logging.WARNING)
    for penalty in (0, 2):
        times = np.array(
            [
                [milliseconds(package, person, penalty) for package in (ours, theirs)]
                for person in range(people)
            ]
        )
        us, them = times.mean((0, 2))
        print(
            f"Repeat penalty {penalty}: {us:.1f} ms a trial (slowest {times[:, 0].max():.0f}), "
            f"badapted {them:.0f} ms, ratio {them / us:.0f}"
        )


def probe_speed():
    """No peer has a model with memory, so these are times alone."""
    models = {
        "td+choice_feedback+reward_feedback": "AB",
        "td+ddm+choice_feedback_start": "AB",
        "td+held_reward_feedback+observation+copy_best": "ABC",
    }
    for model, arms in models.items():
        experiment, rng = design.SocialProbes(model, arms=arms, seed=0), np.random.default_rng(0)
        clock = [time.process_time()]
        for _ in range(100):
            choice, reward, rt = rng.choice(list(arms)), rng.random(), rng.lognormal(0, 0.4)
            experiment.record(experiment.next_design(), choice, reward, rt=rt)
            clock.append(time.process_time())
        times = 1000 * np.diff(clock)
        print(f"Probes of {model}: {times.mean():.0f} ms a trial (slowest {times.max():.0f})")


def accuracy(people=500):
    for penalty in (0, 2):
        experiment = design.delay_discounting(max_trials=TRIALS, repeat_penalty=penalty)
        estimates = design.simulate(experiment, people).estimates
        for method, rows in estimates[estimates.parameter == "logk"].groupby("method"):
            error = rows["mean"] - rows.truth
            print(
                f"Repeat penalty {penalty}, {method} designs: RMSE of logk "
                f"{np.sqrt((error**2).mean()):.4f}, "
                f"within 2 sd {(error.abs() < 2 * rows.sd).mean():.1%}"
            )


def probes(people=200):
    """Trials to a posterior sd of 0.1 for choice_bias, a third of the prior's."""
    experiment = design.SocialProbes(
        game={"kind": "bernoulli", "means": [0.7, 0.3]},
        targets="choice_bias",
        stop_at_sd={"choice_bias": 0.1},
        max_trials=200,
    )
    simulation = design.simulate(experiment, people)
    trials = simulation.estimates.query("parameter == 'choice_bias'").groupby("method").trial
    print(
        simulation.summary()
        .loc["choice_bias"]
        .assign(median=trials.median(), capped=trials.agg(lambda n: (n == 200).mean()))
    )
    print(simulation.trials_saved())


def main():
    speed()
    probe_speed()
    if "--accuracy" in sys.argv:
        accuracy()
        probes()


if __name__ == "__main__":
    main()
