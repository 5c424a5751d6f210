"""Which rules, signals and filters a run applies: all, or those that its corpus was made with."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from newsmill.transforms.base.functions import OwnFunction
from newsmill.transforms.corpus.change import Change, newer_than_us
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.filtering.filters import FILTERS, ROW_FILTERS, Filter
from newsmill.transforms.stages.filtering.signals import SIGNALS, Signal
from newsmill.transforms.text.rules import RULES
from newsmill.transforms.text.rules.rule import Rule

Named = TypeVar("Named", Rule, Signal, Filter)


@dataclass(frozen=True)
class ActiveSteps:
    """The steps to apply. `left_off` names those that are newer than the corpus.

    `own_rules` come from the request, never from the corpus, which has their names as a setting.
    """

    row_filters: tuple[Filter, ...]
    rules: tuple[Rule, ...]
    signals: tuple[Signal, ...]
    filters: tuple[Filter, ...]
    left_off: tuple[str, ...] = ()
    own_rules: tuple[OwnFunction, ...] = ()

    @classmethod
    def every(cls) -> Self:
        return cls(ROW_FILTERS, RULES, SIGNALS, FILTERS)

    @classmethod
    def of(cls, change: Change, own_rules: tuple[OwnFunction, ...] = ()) -> Self:
        every = replace(cls.every(), own_rules=own_rules)
        if not change.extended:
            return every
        stored = change.extended.steps
        if unknown := [name for name in stored if name not in every.names()]:
            raise InputError("\n".join(newer_than_us(f"the {name}") for name in unknown))

        def active(steps: Iterable[Named]) -> tuple[Named, ...]:
            return tuple(step for step in steps if _name(step) in stored)

        return cls(
            active(every.row_filters),
            active(every.rules),
            active(every.signals),
            active(every.filters),
            tuple(name for name in every.names() if name not in stored),
            own_rules,
        )

    def names(self) -> list[str]:
        """Their names as the manifest lists them, such as "rule footer"."""
        return [*map(_name, self.row_filters + self.rules + self.signals + self.filters)]


def _name(step: Rule | Signal | Filter) -> str:
    return f"{type(step).__name__.lower()} {step.name}"
