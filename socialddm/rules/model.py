"""A model: some parts, and the parameters that they need."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from socialddm.core.errors import InputError, listed, unknown
from socialddm.rules.parameters import INITIAL_VALUE, Parameter
from socialddm.rules.part import PARTS, Part, Stage
from socialddm.rules.sight import Needs


class Model:
    """The parts named in, say, "td+choice_feedback". The choice part is softmax unless named."""

    def __init__(self, name: "str | Model") -> None:
        if isinstance(name, Model):
            self.__dict__.update(name.__dict__)
            return
        if not isinstance(name, str):
            raise InputError(
                f'Name a model by its parts, as in "td+choice_feedback", not {name!r}.'
            )
        parts = [find_part(word.strip()) for word in name.split("+")]
        self.name: str = "+".join(part.name for part in parts)
        self.parts: tuple[Part, ...] = _completed(parts, self.name)
        self.identity: tuple[Any, ...] = tuple(part.identity for part in self.parts)
        self._check()

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    def at(self, stage: Stage) -> list[Part]:
        return [part for part in self.parts if part.stage == stage]

    @cached_property
    def reads(self) -> frozenset[str]:
        return frozenset(["behind"] * self.held).union(*(part.reads for part in self.parts))

    @cached_property
    def needs(self) -> Needs:
        return Needs.of(self.reads)

    @property
    def social_parts(self) -> list[Part]:
        return [part for part in self.parts if any(Needs.of(part.reads))]

    @property
    def learns(self) -> bool:
        return bool(self.at("learning"))

    @property
    def timed(self) -> bool:
        return "sample" in self.at("choice")[0].companions

    @property
    def diffuses(self) -> bool:
        return self.at("choice")[0].name == "ddm"

    @property
    def hides_an_arm(self) -> bool:
        return "drawn" in self.reads

    @property
    def held(self) -> bool:
        return any(part.held for part in self.parts)

    @property
    def built_in(self) -> bool:
        return all(part.built_in for part in self.parts)

    @cached_property
    def declared(self) -> dict[str, Parameter]:
        """The parameters by the names that parts read from `p`."""
        named = {name: kind for part in self.parts for name, kind in part.parameters.items()}
        return named | ({"initial_value": INITIAL_VALUE} if self.learns else {})

    def slots(self, arms: Sequence[Any]) -> dict[str, tuple[str, range]]:
        """For each parameter as users name it: its field of `p`, and on which arms."""
        if len(arms) < 2:
            raise InputError(
                f"Every choice is {listed(arms)}, so there is nothing to model. If there were "
                "other arms, name them all with --arm (in Python, read_trials' arms=)."
            )
        if len(arms) > 2 and self.diffuses:
            raise InputError(f"ddm chooses between two arms, not {len(arms)} ({listed(arms)}).")
        slots: dict[str, tuple[str, range]] = {}
        for name, kind in self.declared.items():
            if kind.per_arm:
                slots |= {f"{name}_{arms[k]}": (name, range(k, k + 1)) for k in range(1, len(arms))}
            else:
                slots[name] = (name, range(len(arms)))
        return slots

    def parameters(self, arms: Sequence[Any]) -> dict[str, Parameter]:
        """The parameters as users name them: `arm_bias` becomes `arm_bias_<label>`."""
        return {name: self.declared[field] for name, (field, _) in self.slots(arms).items()}

    def _check(self) -> None:
        self._at_most_one("learning part", self.at("learning"))
        self._at_most_one("choice part", self.at("choice"))
        self._at_most_one("part with a memory", self._having(lambda p: "memory" in p.companions))
        self._at_most_one("part with a hidden arm", self._having(lambda p: "drawn" in p.reads))
        for name in self.declared:
            owners = [part for part in self.parts if name in part.parameters]
            self._at_most_one(f"part with a parameter called {name}", owners)
        for part in self.parts:
            if part.stage == "head_start" and not self.timed:
                raise InputError(f"{part.name} needs a timed choice: try {self.name}+ddm.")
            if part.stage == "mixture" and self.timed:
                raise InputError(
                    f"{part.name} says nothing of times, so it cannot join a timed choice."
                )
            if part.stage in ("learning", "observation") and "drawn" in part.reads:
                raise InputError(
                    f"{part.name} reads arm.drawn, but only a choice may depend on it."
                )

    def _having(self, test: Callable[[Part], bool]) -> list[Part]:
        return list(filter(test, self.parts))

    def _at_most_one(self, what: str, parts: Iterable[Part]) -> None:
        names = [part.name for part in parts]
        if len(names) > 1:
            raise InputError(f"A model has one {what}, but {self.name} has {listed(names)}.")


def find_part(name: str) -> Part:
    part = PARTS.get(name) or PARTS.get(name.lower())
    if part is None:
        raise unknown("part", name, PARTS)
    return part


def _completed(parts: list[Part], name: str) -> tuple[Part, ...]:
    stages = {part.stage for part in parts}
    if len(set(parts)) < len(parts):
        raise InputError(f"{name} names a part twice.")
    if "learning" not in stages:
        if "choice" not in stages:
            raise InputError(
                f"{name} has no learning part. Try td+{name}, or {name}+softmax to learn nothing."
            )
        parts = [part.without_learning or part for part in parts]
    elif "choice" not in stages:
        parts = [*parts, PARTS["softmax"]]
    order = {"learning": 0, "choice": 1}
    return tuple(sorted(parts, key=lambda part: order.get(part.stage, 2)))
