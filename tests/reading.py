"""Reading sources in process, as far as a run does before it cleans."""

import tempfile
from collections import defaultdict
from typing import NamedTuple

from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.chunk_files import cut_source, read_plan
from newsmill.transforms.stages.reading.columns import FIELDS
from newsmill.transforms.stages.reading.counts import SourceCounts, checked_total
from newsmill.transforms.stages.reading.discover import discover
from newsmill.transforms.stages.reading.records import Record, each_record
from newsmill.transforms.stages.reading.rows import Row
from newsmill.transforms.work.folder import WorkFolder


class Read(NamedTuple):
    pieces: list
    rows: list
    results: list
    tallies: dict
    settings: SourceSettings
    watermarks: dict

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
        return [result for result in self.results if not isinstance(result, Record)]

    @property
    def digests(self):
        return [piece.digest for piece in self.pieces]

    def warnings(self):
        """Raises where a run would stop."""
        return "\n".join(checked_total([self.tallies], self.settings).warnings())


def as_rows(table):
    return [
        Row(row["number"], {name: row[name] for name in FIELDS if row[name]}, fault=row["fault"])
        for row in table.as_table().to_pylist()
    ]


def read(source, data=None, watermarks=None, before_unit=lambda number: None, **options):
    """Write `data`, if given, to `source`, and read that with `options` as [source] settings."""
    if data is not None:
        source.write_bytes(data.encode() if isinstance(data, str) else data)
    settings = SourceSettings(**options)
    found = discover([str(source)], "/elsewhere", settings)
    pieces, rows, results, tallies = [], [], [], defaultdict(SourceCounts)
    with tempfile.TemporaryDirectory() as folder:
        with read_plan(found, settings, watermarks or {}) as plan:
            for number, unit in enumerate(plan.units):
                before_unit(number)
                pieces += cut_source(WorkFolder(folder), settings, number, unit)
        for piece in pieces:
            table = piece.rows()
            rows += as_rows(table)
            results += [each for _, each in each_record(table, settings, tallies[piece.source])]
    return Read(pieces, rows, results, tallies, settings, plan.watermarks)
