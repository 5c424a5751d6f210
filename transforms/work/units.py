"""Doing a unit of work once. A unit that has a checkpoint was done, perhaps before a crash."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.delivery import Balance
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.permit import Permit, this_worker
from newsmill.transforms.work.slices import Routed, Slice

Unit = tuple[int, Any]
Work = Callable[[int, Any], Any]

_ROUTED: TypeAdapter[Routed] = TypeAdapter(Routed)


@dataclass(frozen=True)
class Step:
    """All that a worker needs to do a unit. It has a `permit` if the worker is a cluster's."""

    work: WorkFolder
    name: str
    function: Work
    permit: Permit | None

    @contextmanager
    def working(self) -> Iterator[None]:
        if not self.permit:
            with self.work.reporting_failure():
                yield
            return
        with self.permit.held(), self.work.reporting_failure():
            self.permit.check_installation()
            try:
                yield
            except NewsmillError:
                raise
            except Exception as error:
                # The traceback cannot go to the run's log from here.
                told = "".join(traceback.format_exception_only(error))
                raise NewsmillError(f"{told}{this_worker()} has the details in its log.") from error


def finish(unit: Unit, step: Step) -> None:
    """For a unit that stands alone. Its checkpoint holds its result."""
    with step.working():
        if not step.work.checkpoint(step.name, unit[0]):
            step.work.write_checkpoint(step.name, unit[0], step.function(*unit))


def route(unit: Unit, step: Step, balance: Balance) -> Routed:
    """For work on a part, a slice or a group of slices, which gives the next step's, if any."""
    number, reference = unit
    if reference is None or isinstance(reference, Slice):
        taken = [reference]
    else:
        # Each runner has an order of its own.
        taken = reference = sorted(reference, key=lambda each: (each.path, each.start))
    with step.working():
        if checkpoint := step.work.checkpoint(step.name, number):
            return _ROUTED.validate_json(checkpoint)
        given: Routed = step.function(number, reference) or []
        balance.enter(step.name, number, [(number, each) for each in taken], given)
        step.work.write_checkpoint(step.name, number, given)
        return given
