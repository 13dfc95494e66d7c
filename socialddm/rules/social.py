"""Parts that respond to the neighbours' last trial.

Choice and reward feedback are our reconstruction of rules that Nedic, Tomlin, Holmes, Prentice and
Cohen give in words.
"""

from socialddm.core.maths import log
from socialddm.rules.parameters import Bias, Parameter, Rate, Share
from socialddm.rules.part import bias, head_start, mixture
from socialddm.rules.part import observation as observing
from socialddm.rules.state import Arm, Me, Values


@bias(choice_bias=Bias())
def choice_feedback(p: Values, arm: Arm, me: Me) -> float:
    """Favour the arm that most neighbours chose. A negative bias is contrarian."""
    return p.choice_bias * arm.leads


@head_start(start_bias=Parameter(bounds=(-3, 3)))
def choice_feedback_start(p: Values, arm: Arm, me: Me) -> float:
    """Start a timed choice nearer the arm that most neighbours chose."""
    return p.start_bias * arm.leads


@bias(reward_bias=Bias(positive=True))
def reward_feedback(p: Values, arm: Arm, me: Me) -> float:
    """When a neighbour was paid more, favour an arm drawn at random."""
    return p.reward_bias * me.behind * arm.drawn


@bias(reward_bias=Bias(positive=True))
def ranked_reward_feedback(p: Values, arm: Arm, me: Me) -> float:
    """As reward_feedback, scaled by the share of neighbours who were paid more."""
    return p.reward_bias * me.richer / max(me.rewards_seen, 1.0) * arm.drawn


@bias(held=True, reward_bias=Bias(positive=True))
def held_reward_feedback(p: Values, arm: Arm, me: Me) -> float:
    """As reward_feedback, keeping the arm drawn for as long as one stays behind."""
    return reward_feedback(p, arm, me)


@bias(best_bias=Bias())
def copy_best(p: Values, arm: Arm, me: Me) -> float:
    """When behind, favour the arm of the best-paid neighbour."""
    return p.best_bias * me.behind * arm.best_share


@mixture(copying=Share(), conformity=Parameter(bounds=(-10, 10), knee=2))
def conformity(p: Values, arm: Arm, me: Me) -> tuple[float, float]:
    """Sometimes copy, by a power of how many chose each arm (Toyokawa et al.)."""
    return p.copying * (me.seen > 0), p.conformity * log(arm.count + 0.1)


@observing(shaping_rate=Rate())
def value_shaping(p: Values, arm: Arm, me: Me) -> float:
    """Treat the neighbours' choices as rewards (after Najar et al. 2020)."""
    return arm.value + p.shaping_rate * arm.share * (me.highest_reward - arm.value)


@observing(observation_rate=Rate())
def observation(p: Values, arm: Arm, me: Me) -> float:
    """Learn from the mean reward that each arm paid the neighbours."""
    return arm.value + p.observation_rate * (arm.paid > 0) * (arm.seen_reward - arm.value)
