"""Doing a unit of work once. A unit that has a receipt was done, perhaps before a crash."""

from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import Routed

Unit = tuple[int, Any]
Work = Callable[[int, Any], Any]

_ROUTED: TypeAdapter[Routed] = TypeAdapter(Routed)


def finish(unit: Unit, scratch: Scratch, step: str, work: Work) -> None:
    _once(unit, scratch, step, work)


def route(unit: Unit, scratch: Scratch, step: str, work: Work) -> Routed:
    """For work whose result is the units of the next step."""
    return _ROUTED.validate_json(_once(unit, scratch, step, work))


def _once(unit: Unit, scratch: Scratch, step: str, work: Work) -> bytes:
    with scratch.reporting_failure():
        return scratch.receipt(step, unit[0]) or scratch.write_receipt(step, unit[0], work(*unit))
