import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from socialddm.design import Experiment


def rising(design, p):
    return expit(p.slope * (design.level - p.threshold))


@pytest.fixture
def threshold_task():
    """Make a small experiment, with any argument changed."""

    def make(predict=rising, designs=None, priors=None, **options):
        designs = {"level": np.linspace(-3, 3, 61)} if designs is None else designs
        priors = priors or {"threshold": stats.norm(0, 1), "slope": stats.lognorm(0.5, scale=3)}
        return Experiment(designs, predict, priors, **{"seed": 1} | options)

    return make


@pytest.fixture
def run():
    """Answer 1 above a level of 0.4, but the other way on every fifth trial."""

    def answer(experiment, trials):
        for _ in range(trials):
            design = experiment.next_design()
            experiment.record(design, (design.level > 0.4) != (len(experiment.trials) % 5 == 4))
        return experiment

    return answer
