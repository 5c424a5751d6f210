"""Cleaning the pieces of one part into drafts."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from newsmill.transforms.batches import table_of
from newsmill.transforms.corpus.schemas import DROPPED
from newsmill.transforms.extract.article import Draft, draft_of
from newsmill.transforms.extract.intake import Intake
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


@dataclass
class Drafted:
    """`tallies` are by source."""

    tallies: dict[str, Tally] = field(default_factory=dict)
    already_seen: int = 0
    held_back: int = 0
    drafts: int = 0
    text_bytes: int = 0


@dataclass(frozen=True)
class Cleaner:
    scratch: Scratch
    settings: SourceSettings
    intake: Intake
    sampled_share: float

    def clean(self, part: int, pieces: list[Piece]) -> Drafted:
        """Store the part's drafts and rejections."""
        result, samples = Drafted(), Samples(self.sampled_share)
        tables, rejections = [], []
        for piece in pieces:
            drafts = []
            for record in self._taken_in(piece, result):
                if isinstance(record, Record):
                    drafts.append(_draft(record, samples))
                else:
                    rejections.append(record)
            tables.append(table_of(drafts, DRAFTS))
        table = pa.concat_tables(tables)
        write_draft(self.scratch, part, table)
        write_table(self.scratch.file("rejections", part), table_of(rejections, REJECTIONS))
        samples.write(self.scratch, "clean", part)
        result.drafts, result.text_bytes = table.num_rows, table["text"].nbytes
        return result

    def _taken_in(self, piece: Piece, counts: Drafted) -> Iterator[Record | Rejection]:
        tally = counts.tallies.setdefault(piece.source, Tally())
        rows = list(piece.rows())
        doc_ids = list(map(identify, rows))
        for row, doc_id, is_known in zip(
            rows, doc_ids, self.intake.are_known(doc_ids), strict=True
        ):
            if is_known and not self.intake.rebuilding:
                counts.already_seen += 1
                tally.count_passed(row)
                continue
            record = read_record(row, doc_id, self.settings)
            if isinstance(record, Rejection):
                detail = ": ".join(filter(None, (piece.locate(row), record.detail)))
                record = record._replace(detail=detail)
            elif not is_known and self.intake.is_too_young(record.published):
                counts.held_back += 1
                tally.count_passed(row)
                continue
            tally.count(row, record)
            yield record


def _draft(record: Record, samples: Samples) -> Draft:
    raw = (record.title, record.description, record.content)
    cleaned = clean_article(*raw)
    if samples.wants(record.doc_id):
        as_read, plain = ("\n".join(filter(None, fields)) for fields in (raw, cleaned.fields))
        samples.add(record.doc_id, record.lang, "markup", as_read, plain)
        samples.add(record.doc_id, record.lang, "repetition", plain, cleaned.text)
    return draft_of(record, cleaned)
