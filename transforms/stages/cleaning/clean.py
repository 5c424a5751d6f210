"""Cleaning the pieces of one part into drafts."""

from dataclasses import dataclass, field

import pyarrow as pa

from newsmill.transforms.base.batches import pack
from newsmill.transforms.base.columns.texts import flags, rows_where
from newsmill.transforms.corpus.schemas import DROPPED
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.cleaning.drafts import drafts_of
from newsmill.transforms.stages.cleaning.intake import Intake
from newsmill.transforms.stages.cleaning.samples import Samples
from newsmill.transforms.stages.reading.chunk_files import Piece
from newsmill.transforms.stages.reading.counts import SourceCounts, count_notable
from newsmill.transforms.stages.reading.records import Rejection, checked, identified
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.parts import write_draft
from newsmill.transforms.work.tables import write_table

_BYTES_AT_A_TIME = 3 << 20

REJECTIONS = pa.schema([DROPPED.field(name) for name in Rejection._fields])


@dataclass
class Drafted:
    """`tallies` are by source."""

    tallies: dict[str, SourceCounts] = field(default_factory=dict)
    already_seen: int = 0
    held_back: int = 0
    drafts: int = 0
    text_bytes: int = 0


@dataclass(frozen=True)
class Cleaner:
    work: WorkFolder
    settings: SourceSettings
    intake: Intake
    sampled_share: float

    def clean(self, part: int, pieces: list[Piece]) -> Drafted:
        """Store the part's drafts and rejections."""
        result, samples = Drafted(), Samples(self.sampled_share)
        drafts, rejections = [], []
        for some in pack(pieces, lambda piece: piece.n_bytes, _BYTES_AT_A_TIME):
            records = self._taken_in([piece.rows() for piece in some], result)
            is_rejected = flags(records["reason"].is_valid())
            rejections.append(records.select(REJECTIONS.names).filter(is_rejected).cast(REJECTIONS))
            drafts.append(drafts_of(rows_where(records, ~is_rejected), samples))
        table = pa.concat_tables(drafts)
        write_draft(self.work, part, table)
        write_table(self.work.file("rejections", part), pa.concat_tables(rejections))
        samples.write(self.work, "clean", part)
        result.drafts, result.text_bytes = table.num_rows, table["text"].nbytes
        return result

    def _taken_in(self, tables: list[RowTable], counts: Drafted) -> pa.Table:
        for rows in tables:
            counts.tallies.setdefault(rows.source, SourceCounts()).count_rows(rows)
        records = identified(tables)
        is_known = self.intake.are_known(records["doc_id"])
        if not self.intake.rebuilding:
            counts.already_seen += int(is_known.sum())
            records, is_known = rows_where(records, ~is_known), is_known[~is_known]
        records = checked(records, self.settings)
        is_held = self.intake.are_too_young(records["published"])
        is_held &= ~is_known & flags(records["reason"].is_null())
        counts.held_back += int(is_held.sum())
        records = rows_where(records, ~is_held)
        count_notable(counts.tallies, records)
        return records
