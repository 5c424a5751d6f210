"""The Beam pipelines.

An element is a (number, reference) pair that stands for a unit of work; the data are in files.
Only Create, ParDo, GroupByKey and Flatten are used, with integer keys and one terminal step,
because other transforms are not right on every runner.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import apache_beam as beam

from newsmill.transforms.dedupe import by_link, by_text
from newsmill.transforms.dedupe.buckets import Buckets
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import Routed

Unit = tuple[int, Any]
Work = Callable[[int, Any], Any]


def _finish(unit: Unit, scratch: Scratch, step: str, work: Work) -> None:
    with scratch.reporting_failure():
        scratch.write_receipt(step, unit[0], work(*unit))


def _route(unit: Unit, scratch: Scratch, step: str, work: Work) -> Iterable[Unit]:
    with scratch.reporting_failure():
        routed: Routed = work(*unit)
        scratch.write_receipt(step, unit[0])
    return routed


class ForEachUnit(beam.PTransform[Any, Any]):
    """Calls `work(number, reference)` for each unit, and leaves each result as a receipt."""

    def __init__(self, scratch: Scratch, step: str, work: Work, units: Sequence[Unit]) -> None:
        super().__init__(step)
        self._scratch, self._step, self._work, self._units = scratch, step, work, units

    def expand(self, begin: Any) -> Any:
        units = begin | "units" >> beam.Create(self._units).with_output_types(Unit)
        return units | "work" >> beam.Map(_finish, self._scratch, self._step, self._work)


class Dedupe(beam.PTransform[Any, Any]):
    """From the cleaned parts to files of verdicts: duplicates by link, then by text.

    An article gets at most one verdict, in favour of a longer copy or an equal one.
    """

    def __init__(self, buckets: Buckets) -> None:
        super().__init__("dedupe")
        self._buckets = buckets

    @staticmethod
    def most_units(buckets: Buckets) -> int:
        return 3 * (buckets.parts + buckets.count)

    def expand(self, begin: Any) -> Any:
        buckets, scratch = self._buckets, self._buckets.scratch

        def route(step: str, work: Callable[[Buckets, int, Any], Routed]) -> Any:
            routing = beam.FlatMap(_route, scratch, step, partial(work, buckets))
            return step >> routing.with_output_types(Unit)

        parts = begin | "parts" >> beam.Create([(part, None) for part in range(buckets.parts)])
        withdrawn = (
            parts
            | route("key by link", by_link.key_by_link)
            | "links into buckets" >> beam.GroupByKey()
            | route("find shared links", by_link.find_shared_links)
            | "requests to parts" >> beam.GroupByKey()
            | route("fetch versions", by_link.fetch_versions)
            | "versions into buckets" >> beam.GroupByKey()
            | route("judge versions", by_link.judge_versions)
        )
        texts = parts | route("key by text", by_text.key_by_text)
        judge = partial(by_text.judge_texts, buckets)
        return (
            (texts, withdrawn)
            | "texts and withdrawals" >> beam.Flatten()
            | "texts into buckets" >> beam.GroupByKey()
            | "judge texts" >> beam.Map(_finish, scratch, "judge texts", judge)
        )
