"""Cleaning the pieces of one part into drafts."""

from collections import defaultdict
from dataclasses import dataclass

import pyarrow as pa

from newsmill.transforms.batches import table_of
from newsmill.transforms.corpus.schemas import DROPPED
from newsmill.transforms.extract.article import Draft, draft_of
from newsmill.transforms.extract.pieces import Piece
from newsmill.transforms.extract.record import Record, Rejection, identify, read_record
from newsmill.transforms.extract.samples import Samples
from newsmill.transforms.extract.tally import Tally
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.text.compose import clean_article
from newsmill.transforms.work.parts import DRAFTS, write_draft
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import write_table

REJECTIONS = pa.schema([DROPPED.field(name) for name in Rejection._fields])


@dataclass(frozen=True)
class Drafted:
    """`tallies` are by source."""

    tallies: dict[str, Tally]
    drafts: int
    text_bytes: int


@dataclass(frozen=True)
class Cleaner:
    scratch: Scratch
    settings: SourceSettings
    sampled_share: float

    def clean(self, part: int, pieces: list[Piece]) -> Drafted:
        """Store the part's drafts and rejections."""
        tallies: dict[str, Tally] = defaultdict(Tally)
        samples = Samples(self.sampled_share)
        tables, rejections = [], []
        for piece in pieces:
            drafts = []
            for row in piece.rows():
                record = read_record(row, identify(row), self.settings)
                if isinstance(record, Record):
                    drafts.append(_draft(record, samples))
                else:
                    detail = ": ".join(filter(None, (piece.locate(row), record.detail)))
                    record = record._replace(detail=detail)
                    rejections.append(record)
                tallies[piece.source].count(row, record)
            tables.append(table_of(drafts, DRAFTS))
        table = pa.concat_tables(tables)
        write_draft(self.scratch, part, table)
        write_table(self.scratch.file("rejections", part), table_of(rejections, REJECTIONS))
        samples.write(self.scratch, "clean", part)
        return Drafted(dict(tallies), table.num_rows, table["text"].nbytes)


def _draft(record: Record, samples: Samples) -> Draft:
    raw = (record.title, record.description, record.content)
    cleaned = clean_article(*raw)
    if samples.wants(record.doc_id):
        as_read, plain = ("\n".join(filter(None, fields)) for fields in (raw, cleaned.fields))
        samples.add(record.doc_id, record.lang, "markup", as_read, plain)
        samples.add(record.doc_id, record.lang, "repetition", plain, cleaned.text)
    return draft_of(record, cleaned)
