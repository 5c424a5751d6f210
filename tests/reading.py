"""Reading sources in process, as far as the drafts."""

import tempfile
from collections import namedtuple
from pathlib import Path
from typing import NamedTuple

from newsmill.transforms.settings import Settings
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.cleaning.drafts import Cleaner, RowCounts
from newsmill.transforms.stages.cleaning.intake import Intake
from newsmill.transforms.stages.cleaning.samples import Samples
from newsmill.transforms.stages.reading.chunk_files import cut_source
from newsmill.transforms.stages.reading.columns import FIELDS
from newsmill.transforms.stages.reading.counts import checked_total
from newsmill.transforms.stages.reading.discover import discover
from newsmill.transforms.stages.reading.rows import Row
from newsmill.transforms.stages.reading.units import read_plan
from newsmill.transforms.stages.steps import ActiveSteps

Record = namedtuple("Record", ["doc_id", *FIELDS])
Rejection = namedtuple("Rejection", "doc_id id link lang feed reason detail")


class Read(NamedTuple):
    chunks: list
    rows: list
    results: list
    by_source: dict
    settings: SourceSettings
    watermarks: dict
    texts: list

    @property
    def fields(self):
        return [row.fields for row in self.rows]

    @property
    def records(self):
        return [result for result in self.results if isinstance(result, Record)]

    @property
    def titles(self):
        return [record.title for record in self.records]

    @property
    def rejections(self):
        return [result for result in self.results if isinstance(result, Rejection)]

    @property
    def digests(self):
        return [chunk.digest for chunk in self.chunks]

    def warnings(self):
        """Raises where a run would stop."""
        return "\n".join(checked_total([self.by_source], self.settings).warnings())


def as_result(record):
    kind = Rejection if record["reason"] else Record
    return kind._make(record[name] for name in kind._fields)


def as_rows(table):
    return [
        Row(row["number"], {name: row[name] for name in FIELDS if row[name]}, fault=row["fault"])
        for row in table.as_table().to_pylist()
    ]


def read(source, data=None, watermarks=None, before_unit=lambda number: None, known=(), **options):
    """Write `data`, if given, to `source`, and read that with `options` as [source] settings.

    With the `known` ids of a corpus, it reads as a rebuild of that does.
    """
    if data is not None:
        source.write_bytes(data.encode() if isinstance(data, str) else data)
    settings = SourceSettings(**options)
    found = discover([str(source)], "/elsewhere", settings)
    chunks, rows, results, texts, counts = [], [], [], [], RowCounts()
    with tempfile.TemporaryDirectory() as folder:
        (ids := Path(folder, "ids")).write_bytes(bytes.fromhex("".join(sorted(known))))
        intake = Intake(str(ids), rebuilding=True) if known else Intake()
        cleaner = Cleaner(Settings(source=settings), ActiveSteps.every(), intake)
        with read_plan(found, settings, watermarks or {}) as plan:
            for number, unit in enumerate(plan.units):
                before_unit(number)
                chunks += cut_source(folder, settings, number, unit)
        for chunk in chunks:
            table = chunk.rows()
            rows += as_rows(table)
            batch = cleaner.clean([table], counts, Samples())
            results += map(as_result, batch.records.to_pylist())
            texts += batch.drafts["text"].to_pylist()
    return Read(chunks, rows, results, counts.by_source, settings, plan.watermarks, texts)
