"""Parts: formulas `f(p, arm, me)`, each marked with the stage of a trial at which it acts."""

import inspect
import runpy
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from socialddm.core.code import attributes_in, is_ours
from socialddm.core.compiled import formula
from socialddm.core.errors import InputError
from socialddm.core.user_code import fingerprint
from socialddm.rules.parameters import Parameter

Formula = Callable[..., Any]
F = TypeVar("F", bound=Formula)
Stage = Literal["observation", "bias", "head_start", "choice", "mixture", "learning"]

PARTS: dict[str, "Part"] = {}


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    stage: Stage
    formula: Formula
    parameters: Mapping[str, Parameter]
    companions: Mapping[str, Formula] = field(default_factory=dict)  # memory, sample, ...
    held: bool = False
    without_learning: "Part | None" = None  # stands in for this part in a model that learns nothing

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Our parts travel to a cluster's workers by name, and a user's by value."""
        if not self.built_in:
            return super().__reduce_ex__(protocol)
        return _built_in, (self.name, self is not PARTS[self.name])

    @property
    def formulas(self) -> list[Formula]:
        return [self.formula, *self.companions.values()]

    @property
    def built_in(self) -> bool:
        return all(map(is_ours, self.formulas))

    @property
    def reads(self) -> frozenset[str]:
        """The attributes that its code reads, but for parameters. Engines fill in no others."""
        pairs = {pair for own in self.formulas for pair in attributes_in(own)}
        return frozenset(
            name for owner, name in pairs if not (owner == "p" and name in self.parameters)
        )

    @property
    def identity(self) -> tuple[Any, ...]:
        """Equal for parts that compile to the same code."""
        code = () if self.built_in else tuple(map(fingerprint, self.formulas))
        return self.name, self.stage, self.held, tuple(self.parameters.items()), code


def observation(**parameters: Parameter) -> Callable[[F], F]:
    """Mark a formula for an arm's new value, given what the neighbours did."""
    return _marker("observation", parameters)


def bias(
    *, memory: Formula | None = None, held: bool = False, **parameters: Parameter
) -> Callable[[F], F]:
    """Mark a formula for what is added to an arm's drive.

    `memory` is a formula for the arm's new memory after each answer. With `held`, the hidden arm
    (`arm.drawn`) is kept for as long as the agent is behind, not redrawn on every trial.
    """
    return _marker("bias", parameters, held, memory=memory)


def head_start(**parameters: Parameter) -> Callable[[F], F]:
    """Mark a formula for what is added to an arm's start in a timed choice."""
    return _marker("head_start", parameters)


def choice(*, memory: Formula | None = None, **parameters: Parameter) -> Callable[[F], F]:
    """Mark a formula for an arm's log weight. Weights are normalised over the arms on offer."""
    return _marker("choice", parameters, memory=memory)


def timed_choice(
    *, sample: Formula, log_density: Formula, log_survival: Formula, **parameters: Parameter
) -> Callable[[F], F]:
    """Mark a formula for an arm's log weight, in a rule that also says when it chooses.

    `sample(p, me, key)` gives an arm's index and a time. `log_density(p, me, index, rt)` is their
    joint density, and `log_survival(p, me, rt)` the chance of no response by then.
    """
    timing = {"sample": sample, "log_density": log_density, "log_survival": log_survival}
    return _marker("choice", parameters, False, **timing)


def mixture(**parameters: Parameter) -> Callable[[F], F]:
    """Mark a formula for a pair: how often another rule takes over, and its log weight."""
    return _marker("mixture", parameters)


def learning(*, memory: Formula | None = None, **parameters: Parameter) -> Callable[[F], F]:
    """Mark a formula for an arm's new value after an answer. `memory` is updated first."""
    return _marker("learning", parameters, memory=memory)


def load_parts(path: str | Path) -> list[str]:
    """Run a Python file of the user's own parts, and return their names."""
    before = dict(PARTS)
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file.")
    try:
        runpy.run_path(str(path))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from None
    names = [name for name, part in PARTS.items() if before.get(name) is not part]
    if not names:
        raise InputError(f"{path} defines no parts. Mark each with @bias, @learning or the like.")
    return names


def _built_in(name: str, without_learning: bool) -> Part | None:
    return PARTS[name].without_learning if without_learning else PARTS[name]


def _marker(
    stage: Stage, parameters: dict[str, Parameter], held: bool = False, **given: Formula | None
) -> Callable[[F], F]:
    for name, parameter in parameters.items():
        if not isinstance(parameter, Parameter):
            raise InputError(
                f"{name} must be a kind of parameter, such as Rate(), Bias() or Parameter(0, 5)."
            )
    companions = {role: function for role, function in given.items() if function is not None}

    def mark(function: F) -> F:
        name = function.__name__
        if not name.isidentifier() or len(inspect.signature(function).parameters) != 3:
            raise InputError(f"A part is a named function of (p, arm, me). {name} is not.")
        if name in PARTS and PARTS[name].built_in:
            raise InputError(f"There is already a part called {name}. Give yours another name.")
        PARTS[name] = Part(name, stage, function, parameters, companions, held)
        for own in filter(is_ours, PARTS[name].formulas):
            formula(own)
        return function

    return mark
