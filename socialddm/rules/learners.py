"""Parts that learn from one's own rewards. Forgone rewards, where shown, teach in the same way."""

from socialddm.rules.parameters import Rate, Share
from socialddm.rules.part import learning
from socialddm.rules.state import Arm, Me, Values


@learning(learning_rate=Rate())
def td(p: Values, arm: Arm, me: Me) -> float:
    """Move the chosen arm's value toward the reward."""
    return arm.value + p.learning_rate * arm.error


@learning(learning_rate=Rate())
def td_first_for_all(p: Values, arm: Arm, me: Me) -> float:
    """As td, but a block's first reward updates every arm (Toyokawa et al.)."""
    error = me.reward - arm.value if me.answers == 1 and not arm.shown else arm.error
    return arm.value + p.learning_rate * error


@learning(gain_rate=Rate(), loss_rate=Rate())
def td_asymmetric(p: Values, arm: Arm, me: Me) -> float:
    """Learn at one rate from good surprises and at another from bad."""
    return arm.value + p.gain_rate * max(arm.error, 0.0) + p.loss_rate * min(arm.error, 0.0)


@learning(learning_rate=Rate(), forgetting=Rate())
def td_forgetting(p: Values, arm: Arm, me: Me) -> float:
    """As td, while unchosen arms decay toward the initial value."""
    decay = p.forgetting * (p.initial_value - arm.value)
    return arm.value + p.learning_rate * arm.error + (0.0 if arm.shown else decay)


def eligibility(p: Values, arm: Arm, me: Me) -> float:
    return p.trace_decay * arm.memory + arm.chosen


@learning(memory=eligibility, learning_rate=Rate(), trace_decay=Share())
def td_traces(p: Values, arm: Arm, me: Me) -> float:
    """Credit each prediction error to recent choices too (after Bogacz et al. 2007)."""
    value = arm.value + p.learning_rate * arm.memory * me.error
    return min(max(value, -1e100), 1e100)  # fast rates with long traces swing ever wider
