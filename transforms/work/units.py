"""Doing a unit of work once. A unit that has a checkpoint was done, perhaps before a crash."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from pydantic import TypeAdapter

from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.delivery import Deliveries
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.permit import Permit, this_worker
from newsmill.transforms.work.slices import Slice, SliceUnits, read_slices, write_slices

# A number, and a reference to the unit's input.
Unit = tuple[int, Any]

_SLICE_UNITS: TypeAdapter[SliceUnits] = TypeAdapter(SliceUnits)


@dataclass(frozen=True)
class Step:
    """A function that workers call for each unit. On a cluster they need a `permit` to do so."""

    work: WorkFolder
    name: str
    function: Callable[..., Any]
    permit: Permit | None

    @contextmanager
    def working(self) -> Iterator[None]:
        """Around one unit: check the permit, and report a failure to the driver."""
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


def do_unit(unit: Unit, step: Step) -> None:
    """Do a unit that stands alone, and store its result as its checkpoint."""
    with step.working():
        if step.work.checkpoint(step.name, unit[0]):
            return
        try:
            step.work.write_checkpoint(step.name, unit[0], step.function(*unit))
        except (OSError, NewsmillError):
            # A cluster may run a unit twice at once, and the first to end spends its input.
            if not step.work.checkpoint(step.name, unit[0]):
                raise


def do_job(work: WorkFolder, name: str, job: Callable[[], object]) -> None:
    """Do a step that is not divided into units, and store its result as its checkpoint."""
    work.write_checkpoint(name, 0, job())


def do_shuffled_unit(unit: Unit, step: Step, folder: str) -> SliceUnits:
    """Do a unit of a pass: read its slices, and store what it routes on as slices in `folder`."""
    number, reference = unit
    # A group is sorted, as each runner has an order of its own.
    is_single = reference is None or isinstance(reference, Slice)
    taken = [reference] if is_single else sorted(reference, key=attrgetter("path", "start"))
    with step.working():
        if checkpoint := step.work.checkpoint(step.name, number):
            return _SLICE_UNITS.validate_json(checkpoint)
        if slices := [each for each in taken if each]:
            routed = step.function(number, read_slices(slices))
        else:
            routed = step.function(number)
        given = []
        if routed and routed.rows.num_rows:
            given = write_slices(f"{folder}/{step.name}/{number:08}", *routed)
        Deliveries(folder).record(step.name, number, [(number, each) for each in taken], given)
        step.work.write_checkpoint(step.name, number, given)
        return given
