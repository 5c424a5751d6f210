"""The Beam pipelines.

An element is a (number, reference) pair that stands for a unit of work; the data are in files.
Only Create, ParDo, GroupByKey and Flatten are used, with integer keys and one terminal step,
because other transforms are not right on every runner.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import apache_beam as beam

from newsmill.transforms.boilerplate import count
from newsmill.transforms.dedupe import by_link, by_text
from newsmill.transforms.dedupe.near import candidates, checks
from newsmill.transforms.settings.corpus import BoilerplateSettings, DedupeSettings
from newsmill.transforms.work.buckets import Buckets
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import Routed, Slice
from newsmill.transforms.work.units import Unit, Work, finish, route


class ForEachUnit(beam.PTransform[Any, Any]):
    """Calls `work(number, reference)` for each unit, and leaves each result as a receipt."""

    def __init__(self, scratch: Scratch, step: str, work: Work, units: Sequence[Unit]) -> None:
        super().__init__(step)
        self._scratch, self._step, self._work, self._units = scratch, step, work, units

    def expand(self, begin: Any) -> Any:
        work = beam.Map(finish, self._scratch, self._step, self._work)
        return begin | _create(self._units) | "work" >> work


class _OverBuckets(beam.PTransform[Any, Any]):
    """Steps that take `(buckets, number, reference)`, with a GroupByKey between them."""

    def __init__(self, buckets: Buckets) -> None:
        super().__init__()
        self._buckets = buckets

    def _all_parts(self) -> Any:
        return _create([(part, None) for part in self._buckets.parts])

    def _route(self, step: str, work: Callable[..., Routed], *arguments: Any) -> Any:
        bound = partial(work, *arguments, self._buckets)
        routing = beam.FlatMap(route, self._buckets.scratch, step, bound)
        return step >> routing.with_output_types(Unit)

    def _finish(self, step: str, work: Callable[..., None], *arguments: Any) -> Any:
        bound = partial(work, *arguments, self._buckets)
        return step >> beam.Map(finish, self._buckets.scratch, step, bound)


class CountLines(_OverBuckets):
    """From drafts and published articles to files of each feed's frequent lines."""

    def __init__(self, buckets: Buckets, settings: BoilerplateSettings) -> None:
        super().__init__(buckets)
        self._settings = settings

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self._all_parts()
            | self._route("key by line", count.key_by_line)
            | "lines into buckets" >> beam.GroupByKey()
            | self._finish("count lines", count.count_lines, self._settings)
        )


class Dedupe(_OverBuckets):
    """From the parts to files of verdicts: duplicates by link, then by text.

    A verdict is in favour of a better copy, and none is against a published article.
    """

    def __init__(self, buckets: Buckets, settings: DedupeSettings) -> None:
        super().__init__(buckets)
        self._settings = settings

    def expand(self, begin: Any) -> Any:
        parts = begin | self._all_parts()
        withdrawn = (
            parts
            | self._route("key by link", by_link.key_by_link)
            | "links into buckets" >> beam.GroupByKey()
            | self._route("find shared links", by_link.find_shared_links, self._settings)
            | "requests to parts" >> beam.GroupByKey()
            | self._route("fetch versions", by_link.fetch_versions, self._settings)
            | "versions into buckets" >> beam.GroupByKey()
            | self._route("judge versions", by_link.judge_versions, self._settings)
        )
        texts = parts | self._route("key by text", by_text.key_by_text)
        return (
            (texts, withdrawn)
            | "texts and withdrawals" >> beam.Flatten()
            | "texts into buckets" >> beam.GroupByKey()
            | self._finish("judge texts", by_text.judge_texts)
        )


class FindCandidates(_OverBuckets):
    """Locality-sensitive hashing: from MinHash signatures to files of pairs that may be similar."""

    def __init__(self, buckets: Buckets, settings: DedupeSettings, entrants: Routed) -> None:
        super().__init__(buckets)
        self._settings, self._entrants = settings, entrants

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | _create(self._entrants)
            | self._route("key by band", candidates.key_by_band)
            | "bands into buckets" >> beam.GroupByKey()
            | self._route("find shared bands", candidates.find_shared_bands)
            | "requests to parts" >> beam.GroupByKey()
            | self._route("fetch signatures", candidates.fetch_signatures)
            | "signatures into buckets" >> beam.GroupByKey()
            | self._finish("pair up", candidates.pair_up, self._settings)
        )


class CheckPairs(_OverBuckets):
    """From pairs to files of their exact similarities."""

    def __init__(self, buckets: Buckets, requests: Routed, pairs: dict[int, Slice]) -> None:
        super().__init__(buckets)
        self._requests, self._pairs = requests, pairs

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | _create(self._requests)
            | self._route("fetch texts", checks.fetch_texts)
            | "texts into buckets" >> beam.GroupByKey()
            | self._finish("check pairs", checks.check_pairs, self._pairs)
        )


def _create(units: Iterable[Unit]) -> Any:
    return "units" >> beam.Create(units).with_output_types(Unit)
