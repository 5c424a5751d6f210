"""The Beam pipelines.

An element is a (number, reference) pair that stands for a unit of work; the data are in files.
Only Create, ParDo, GroupByKey and Flatten are used, with integer keys and one terminal step,
because other transforms are not right on every runner.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import apache_beam as beam

from newsmill.transforms.settings.corpus import BoilerplateSettings, DedupeSettings
from newsmill.transforms.stages.duplicates import by_link, by_text
from newsmill.transforms.stages.duplicates.near import candidates, checks
from newsmill.transforms.stages.furniture import count
from newsmill.transforms.work.delivery import Balance
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import SHUFFLE, Buckets
from newsmill.transforms.work.permit import Permit
from newsmill.transforms.work.slices import Routed, Slice
from newsmill.transforms.work.units import Step, Unit, Work, finish, route


class Pipeline(beam.PTransform[Any, Any]):
    """A whole pipeline, which begins with `units`. On a cluster it is given a `permit`."""

    def __init__(self, units: Sequence[Unit]) -> None:
        super().__init__()
        self.units = units
        self.permit: Permit | None = None

    def _create(self) -> Any:
        return "units" >> beam.Create(self.units).with_output_types(Unit)


class ForEachUnit(Pipeline):
    """Calls `work(number, reference)` for each unit, and leaves each result as a checkpoint."""

    def __init__(self, work: WorkFolder, step: str, function: Work, units: Sequence[Unit]) -> None:
        super().__init__(units)
        self._work, self._step, self._function = work, step, function

    def expand(self, begin: Any) -> Any:
        step = Step(self._work, self._step, self._function, self.permit)
        return begin | self._create() | self._step >> beam.Map(finish, step)


class OverBuckets(Pipeline):
    """Steps that take `(buckets, number, reference)`, with a GroupByKey between them."""

    # How many steps take the first units.
    _BRANCHES = 1

    def __init__(self, buckets: Buckets, units: Sequence[Unit] | None = None) -> None:
        """Without `units`, it begins with all parts."""
        super().__init__([(part, None) for part in buckets.parts] if units is None else units)
        self._buckets = buckets
        self._balance = Balance(buckets.work.folder(f"{SHUFFLE}/{type(self).__name__}"))

    @property
    def width(self) -> int:
        """How many workers it can keep busy."""
        return self._buckets.count

    def took_each_slice_once(self) -> bool:
        """To be asked once the pipeline has run."""
        return self._balance.is_even([*self.units] * self._BRANCHES)

    def _route(self, name: str, function: Callable[..., Routed | None], *arguments: Any) -> Any:
        bound = partial(function, *arguments, self._buckets)
        step = Step(self._buckets.work, name, bound, self.permit)
        return name >> beam.FlatMap(route, step, self._balance).with_output_types(Unit)


class CountLines(OverBuckets):
    """From drafts and published articles to files of each feed's frequent lines."""

    def __init__(self, buckets: Buckets, settings: BoilerplateSettings) -> None:
        super().__init__(buckets)
        self._settings = settings

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self._create()
            | self._route("key by line", count.key_by_line)
            | "lines into buckets" >> beam.GroupByKey()
            | self._route("count lines", count.count_lines, self._settings)
        )


class Dedupe(OverBuckets):
    """From the parts to files of verdicts: duplicates by link, then by text.

    A verdict is in favour of a better copy, and none is against a published article.
    """

    _BRANCHES = 2

    def __init__(self, buckets: Buckets, settings: DedupeSettings) -> None:
        super().__init__(buckets)
        self._settings = settings

    def expand(self, begin: Any) -> Any:
        parts = begin | self._create()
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
            | self._route("judge texts", by_text.judge_texts)
        )


class FindCandidates(OverBuckets):
    """Locality-sensitive hashing: from MinHash signatures to files of pairs that may be similar."""

    def __init__(self, buckets: Buckets, settings: DedupeSettings, entrants: Routed) -> None:
        super().__init__(buckets, entrants)
        self._settings = settings

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self._create()
            | self._route("key by band", candidates.key_by_band)
            | "bands into buckets" >> beam.GroupByKey()
            | self._route("find shared bands", candidates.find_shared_bands)
            | "requests to parts" >> beam.GroupByKey()
            | self._route("fetch signatures", candidates.fetch_signatures)
            | "signatures into buckets" >> beam.GroupByKey()
            | self._route("pair up", candidates.pair_up, self._settings)
        )


class CheckPairs(OverBuckets):
    """From pairs to files of their exact similarities."""

    def __init__(self, buckets: Buckets, requests: Routed, pairs: dict[int, Slice]) -> None:
        super().__init__(buckets, requests)
        self._pairs = pairs

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self._create()
            | self._route("fetch texts", checks.fetch_texts)
            | "texts into buckets" >> beam.GroupByKey()
            | self._route("check pairs", checks.check_pairs, self._pairs)
        )
