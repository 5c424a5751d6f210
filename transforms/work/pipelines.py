"""The two shapes of Beam pipeline: a function on each unit, and the shuffle of a pass.

An element is a (number, reference) pair that stands for a unit of work; the data are in files.
Only Create, ParDo, GroupByKey and Flatten are used, with integer keys and one terminal step,
because other transforms are not right on every runner.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import apache_beam as beam

from newsmill.transforms.work import relays
from newsmill.transforms.work.delivery import Deliveries
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import Partitions, Routed
from newsmill.transforms.work.permit import Permit
from newsmill.transforms.work.units import Step, Unit, do_shuffled_unit, do_unit


class Pipeline(beam.PTransform[Any, Any]):
    """A whole pipeline, which begins with `units`. Its `name` shows in the run's progress."""

    # Set just before it runs.
    work: WorkFolder
    permit: Permit | None = None

    def __init__(self, name: str, units: Sequence[Unit]) -> None:
        super().__init__()
        self.name, self.units = name, units

    def create(self) -> Any:
        return "units" >> beam.Create(self.units).with_output_types(Unit)


class ForEachUnit(Pipeline):
    """Calls `function(number, reference)` for each unit, and stores each result as a checkpoint."""

    def __init__(self, name: str, function: Callable[..., Any], units: Sequence[Unit]) -> None:
        super().__init__(name, units)
        self._function = function

    def expand(self, begin: Any) -> Any:
        step = Step(self.work, self.name, self._function, self.permit)
        return begin | self.create() | self.name >> beam.Map(do_unit, step)


class Shuffle(Pipeline):
    """The Beam transform of a pass: `route`s, a GroupByKey after each, and a last `step`."""

    # How many steps take the first units.
    BRANCHES = 1
    # How often rows go from parts to partitions, which only the progress bar needs to know.
    TRIPS = 1

    def __init__(self, name: str, units: Sequence[Unit], partitions: Partitions) -> None:
        super().__init__(name, units)
        self.partitions = partitions

    def step(self, function: Callable[..., None], *arguments: Any) -> Any:
        """A transform that calls `function(*arguments, number, rows)` for each unit.

        `rows` are all that were routed to the unit. One without a reference gets only its number.
        """
        return self._each(_label(function), partial(function, *arguments))

    def route(self, function: Callable[..., Routed], *arguments: Any) -> Any:
        """Like `step`, for a function that routes rows on. In a large pass they go by relays."""
        label, call, radix = _label(function), partial(function, *arguments), relays.RADIX
        if not (levels := relays.levels_for(self.partitions)):
            return self._each(label, call)
        steps = [self._each(label, partial(relays.to_relays, call, radix))]
        for level in range(1, levels + 1):
            relay = partial(relays.relay, radix ** (level + 1) if level < levels else None)
            name = f"{label}, relay {level}"
            steps += [f"to {name}" >> beam.GroupByKey(), self._each(name, relay)]
        return label >> _InTurn(steps)

    def _each(self, label: str, function: Callable[..., Routed | None]) -> Any:
        step = Step(self.work, f"{self.name}, {label}", function, self.permit)
        return label >> beam.FlatMap(do_shuffled_unit, step, self.folder).with_output_types(Unit)

    def delivered_each_slice_once(self) -> bool:
        """Whether the runner delivered each slice exactly once. Valid only after the run."""
        return Deliveries(self.folder).add_up([*self.units] * self.BRANCHES)

    @property
    def folder(self) -> str:
        """Where its slices are, until it has run."""
        return self.work.folder(f"shuffle/{self.name}")


class _InTurn(beam.PTransform[Any, Any]):
    def __init__(self, steps: list[Any]) -> None:
        super().__init__()
        self._steps = steps

    def expand(self, units: Any) -> Any:
        for step in self._steps:
            units = units | step
        return units


def _label(function: Callable[..., Any]) -> str:
    return function.__name__.replace("_", " ")
