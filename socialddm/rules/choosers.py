"""The softmax, and the habits that bias a choice without any help from others."""

from socialddm.rules.parameters import Bias, Sensitivity
from socialddm.rules.part import bias, choice
from socialddm.rules.state import Arm, Me, Values


@choice(inverse_temperature=Sensitivity())
def softmax(p: Values, arm: Arm, me: Me) -> float:
    """Choose with odds that grow exponentially with the drive."""
    return p.inverse_temperature * arm.drive


@bias(arm_bias=Bias(per_arm=True))
def arm_bias(p: Values, arm: Arm, me: Me) -> float:
    """Like each arm by a constant amount, relative to the first."""
    return p.arm_bias


@bias(stickiness=Bias())
def stickiness(p: Values, arm: Arm, me: Me) -> float:
    """Favour the arm of one's last answered trial."""
    return p.stickiness * arm.chosen
