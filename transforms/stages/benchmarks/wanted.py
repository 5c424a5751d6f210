"""The benchmarks that a run keeps out: those that the corpus has, and those that it names."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base import storage
from newsmill.transforms.base.columns.compiled import utf8_of
from newsmill.transforms.base.columns.texts import columns_of, flags, whole
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.corpus.manifest import Benchmark, Manifest
from newsmill.transforms.corpus.schemas import ITEMS
from newsmill.transforms.errors import InputError, MissingSource
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.benchmarks.items import read_items
from newsmill.transforms.stages.benchmarks.search import (
    LEAST_ITEM_BYTES,
    MOST_ITEMS,
    are_long_enough,
)
from newsmill.transforms.stages.reading.discover import Source, discover
from newsmill.transforms.stages.reading.kinds import kind_or_plain_text
from newsmill.transforms.text.privacy.masks import mask_all
from newsmill.transforms.work.staging import CorpusFolder

_MOST_BYTES = 250_000_000


@dataclass(frozen=True)
class Wanted:
    """A benchmark's distinct `items` that are long enough. `stored` is its former self."""

    name: str
    paths: list[str]
    items: pa.Table
    n_too_short: int
    stored: Benchmark | None

    @cached_property
    def sha256(self) -> str:
        """The hash of the items' texts, whatever their files and order."""
        digest = hashlib.sha256()
        for array in utf8_of(whole(self.items["text"])):
            digest.update(array.data)
        return digest.hexdigest()

    @property
    def is_new(self) -> bool:
        """Whether it has other items than the published documents were searched for."""
        return not self.stored or self.stored.sha256 != self.sha256

    @property
    def is_as_stored(self) -> bool:
        return bool(self.stored and not self.is_new and self.stored.paths == self.paths)

    def staged(self, folder: CorpusFolder, run: int) -> Benchmark:
        """Its entry for the version `run`."""
        if self.stored and self.is_as_stored:
            return self.stored
        file = folder.write_parquet(f"benchmarks/{run:05}-{self.name}.parquet", ITEMS, [self.items])
        return Benchmark(
            name=self.name,
            paths=self.paths,
            n_items=len(self.items),
            n_too_short=self.n_too_short,
            sha256=self.sha256,
            items=file,
        )


def wanted_benchmarks(folder: CorpusFolder, change: Change) -> list[Wanted]:
    stored = {each.name: each for each in change.benchmarks}
    named, files = change.settings.benchmarks.paths, find_files(folder, change)
    wanted, n_bytes, n_items = [], 0, 0
    for name in sorted(name for name in stored | named if named.get(name) != []):
        paths = _absolute(named[name]) if name in named else stored[name].paths
        before, found = stored.get(name), files.get(name, [])
        remembered = (
            _remembered(folder, before, found) if before and _goes_on(before, paths) else ()
        )
        tables, n_too_short = [ITEMS.empty_table()], 0
        for items in chain(*map(read_items, found), remembered):
            # The documents have masks, and no file of a corpus may have the values.
            texts = mask_all(whole(items["text"]), change.settings.privacy.mask)
            is_long = are_long_enough(texts)
            tables.append(pa.table(columns_of(items) | {"text": texts}).filter(is_long))
            n_too_short += int((~is_long).sum())
            n_bytes, n_items = n_bytes + tables[-1]["text"].nbytes, n_items + len(tables[-1])
            if n_bytes > _MOST_BYTES or n_items > MOST_ITEMS:
                raise InputError(
                    f"With benchmarks.{name}, the items are more than {_MOST_BYTES // 10**6} MB. "
                    "Name only the files that models are tested on."
                )
        items = _distinct(pa.concat_tables(tables))
        if not len(items):
            raise InputError(
                f"benchmarks.{name} has no item to look for. Each needs {LEAST_ITEM_BYTES} letters "
                f"or {LEAST_ITEM_BYTES // 3} Japanese characters, and {n_too_short:,} have fewer."
            )
        n_too_short = before.n_too_short if before and not found else n_too_short
        wanted.append(Wanted(name, paths, items, n_too_short, before))
    return wanted


def stored_benchmarks(folder: CorpusFolder, manifest: Manifest) -> list[Wanted]:
    return [
        Wanted(x.name, x.paths, pa.concat_tables(folder.read_parquet(x.items)), x.n_too_short, x)
        for x in manifest.benchmarks
    ]


def find_files(folder: CorpusFolder, change: Change) -> dict[str, list[Source]]:
    """The files of each named benchmark. Those that the corpus has read before may be gone."""
    named, files = change.settings.benchmarks.paths, dict[str, dict[Source, None]]()
    going_on = (x for x in change.benchmarks if _goes_on(x, _absolute(named.get(x.name, []))))
    known = {(each.name, path) for each in going_on for path in each.paths}
    for name, paths in named.items():
        for path, absolute in zip(paths, map(storage.absolute, paths), strict=True):
            try:
                sources = discover([path], folder.root, SourceSettings(), kind_or_plain_text)
                files.setdefault(name, {}).update(dict.fromkeys(sources.found))
            except InputError as error:
                if not isinstance(error, MissingSource) or (name, absolute) not in known:
                    raise InputError(f"benchmarks.{name}: {error}") from None
    return {name: sorted(found, key=lambda each: each.name) for name, found in files.items()}


def _goes_on(stored: Benchmark, paths: list[str]) -> bool:
    """Whether all its former paths are still named, so that all its former items count."""
    return set(stored.paths) <= set(paths)


def _absolute(paths: Sequence[str]) -> list[str]:
    return sorted({storage.readable_name(storage.absolute(path)) for path in paths})


def _remembered(folder: CorpusFolder, stored: Benchmark, found: list[Source]) -> Iterator[pa.Table]:
    """The stored items of the files that are not read again."""
    names = pa.array([storage.readable_name(each.name) for each in found], pa.string())
    for items in folder.read_parquet(stored.items):
        yield items.filter(~flags(pc.is_in(items["file"], names)))


def _distinct(items: pa.Table) -> pa.Table:
    """The first row of each text, sorted by text."""
    items = items.sort_by([("text", "ascending"), ("file", "ascending")])
    texts = whole(items["text"])
    return items.filter(np.append(True, flags(pc.not_equal(texts[1:], texts[:-1])))[: len(items)])
