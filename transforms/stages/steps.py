"""Which rules, signals and filters a run applies: all, or those that its corpus was made with."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import pyarrow as pa

from newsmill.transforms.base.conditions import Condition, literal
from newsmill.transforms.base.functions import OwnFunction
from newsmill.transforms.corpus.change import Change, newer_than_us
from newsmill.transforms.corpus.documents import how_to_get_signals
from newsmill.transforms.corpus.manifest import Removal
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.schemas import DOCUMENTS
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.filtering.filters import FILTERS, ROW_FILTERS, Filter
from newsmill.transforms.stages.filtering.measuring import LOSS_TOTALS, own_signal
from newsmill.transforms.stages.filtering.signals import SIGNALS, Signal
from newsmill.transforms.text.measures.characters import Makeup
from newsmill.transforms.text.rules import RULES
from newsmill.transforms.text.rules.rule import Rule
from newsmill.transforms.work.part_files import ARTICLES

Named = TypeVar("Named", Rule, Signal, Filter)

_LATE_COLUMNS = ("n_tokens", "input_ids", "run", *(s.name for s in SIGNALS if not s.measure))
_TOO_LATE = (
    f"{', '.join(_LATE_COLUMNS)} are known only after filtering, so only where and "
    "newsmill remove can use them."
)
# The columns that an article has on its way, beside those of `documents`.
_TAKEN_NAMES = {
    *(*ARTICLES.names, *LOSS_TOTALS.names, *Makeup._fields, *_LATE_COLUMNS),
    *("row_id", "reason", "detail", "evidence", "boilerplate_chars", "filename", "file_row_number"),
}


@dataclass(frozen=True)
class OwnCode:
    """The user's functions. They come from the request: a corpus has only their names."""

    rules: tuple[OwnFunction, ...] = ()
    signals: tuple[tuple[str, OwnFunction], ...] = ()

    @property
    def functions(self) -> tuple[OwnFunction, ...]:
        return (*self.rules, *(function for _, function in self.signals))


@dataclass(frozen=True)
class ActiveSteps:
    """The steps to apply. `left_off` names those that are newer than the corpus.

    The first four are ours. `all_signals` and `all_filters` have the user's too.
    """

    row_filters: tuple[Filter, ...]
    rules: tuple[Rule, ...]
    signals: tuple[Signal, ...]
    filters: tuple[Filter, ...]
    left_off: tuple[str, ...] = ()
    own_code: OwnCode = field(default_factory=OwnCode)
    own_filters: tuple[Filter, ...] = ()
    removals: tuple[Filter, ...] = ()

    @classmethod
    def every(cls) -> Self:
        return cls(ROW_FILTERS, RULES, SIGNALS, FILTERS)

    @classmethod
    def of(cls, change: Change, own_code: OwnCode | None = None) -> Self:
        """The steps of a run. Raises `InputError` for a signal or a filter that cannot work."""
        steps = replace(cls.every()._that_apply(change), own_code=own_code or OwnCode())
        _check_signal_names(change)
        own = _own_filters(change, steps.filter_columns)
        removals = _removal_filters(change.removals, steps)
        return replace(steps, own_filters=tuple(own), removals=tuple(removals))

    def _that_apply(self, change: Change) -> Self:
        if not change.extended:
            return self
        stored = change.extended.steps
        if unknown := [name for name in stored if name not in self.names()]:
            raise InputError("\n".join(newer_than_us(f"the {name}") for name in unknown))

        def active(steps: Iterable[Named]) -> tuple[Named, ...]:
            return tuple(step for step in steps if _name(step) in stored)

        signals = self.signals if change.remeasure else active(self.signals)
        on = type(self)(active(self.row_filters), active(self.rules), signals, active(self.filters))
        return replace(on, left_off=tuple(each for each in self.names() if each not in on.names()))

    def names(self) -> list[str]:
        """The names of ours as the manifest lists them, such as "rule footer"."""
        return [*map(_name, self.row_filters + self.rules + self.signals + self.filters)]

    @property
    def all_signals(self) -> tuple[Signal, ...]:
        return (*self.signals, *(own_signal(*each) for each in self.own_code.signals))

    @property
    def signal_columns(self) -> tuple[pa.Field, ...]:
        return tuple(pa.field(signal.name, signal.type) for signal in self.all_signals)

    @property
    def all_filters(self) -> tuple[Filter, ...]:
        """In their order. One of the user's takes the place of ours with the same name."""
        by_name = {each.name: each for each in (*self.removals, *self.filters, *self.own_filters)}
        return tuple(each for each in by_name.values() if each.condition.strip())

    @property
    def filter_columns(self) -> pa.Schema:
        return early_columns([*DOCUMENTS, *self.signal_columns])


def early_columns(columns: Iterable[pa.Field]) -> pa.Schema:
    """Those of a document's columns that it has when filters act."""
    return pa.schema([column for column in columns if column.name not in _LATE_COLUMNS])


def _name(step: Rule | Signal | Filter) -> str:
    return f"{type(step).__name__.lower()} {step.name}"


def _check_signal_names(change: Change) -> None:
    taken = _TAKEN_NAMES | {signal.name for signal in SIGNALS}
    for name in sorted(taken & change.settings.signals.named.keys()):
        raise InputError(f"signals.{name}: newsmill has a column of that name. Choose another.")


def _own_filters(change: Change, columns: pa.Schema) -> Iterator[Filter]:
    ours = {each.name: each for each in (*ROW_FILTERS, *FILTERS)}
    defaults = [name for name, each in ours.items() if each.reason == Reason.FILTERED]
    remembered = change.base.runs[-1].settings.get("filters", {}) if change.base else {}
    # A signal whose function was not named again is the likeliest cause of a missing column.
    advice = " ".join(each for each in change.conflicts if "signals." in each) or _TOO_LATE
    if change.extended and not change.extended.has_signals and not change.remeasure:
        advice = how_to_get_signals("DIR")
    for name, condition in change.settings.filters.named.items():
        if name in ours and name not in defaults:
            raise InputError(f"filters.{name}: that is a drop's reason. Choose another name.")
        if condition.strip():
            Condition.checked(condition, columns, f"filters.{name}", advice)
        elif name not in (*defaults, *remembered):
            raise InputError(
                f"filters.{name} is empty, but there is no such filter to switch off. "
                f"The default ones are: {', '.join(defaults)}."
            )
        yield Filter(name, condition)


def _removal_filters(removals: Iterable[Removal], steps: ActiveSteps) -> Iterator[Filter]:
    for removal in removals:
        if removal.where and removal.stands:
            name = f"The condition of removal {removal.number}"
            advice = "Keep the signals that it needs, or undo it."
            Condition.checked(removal.where, steps.filter_columns, name, advice)
            detail = literal(removal.label)
            yield Filter(f"of removal {removal.number}", removal.where, Reason.REMOVED, detail)
