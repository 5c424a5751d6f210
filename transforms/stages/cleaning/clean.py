"""Cleaning all chunks of a run into parts of drafts."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

import pyarrow as pa

from newsmill.transforms.base.batches import conformed, pack, unit_size
from newsmill.transforms.corpus.tables import CLEANING_SAMPLES
from newsmill.transforms.stages.cleaning.drafts import DRAFT_EDITS, LOSSES, Cleaner, RowCounts
from newsmill.transforms.stages.cleaning.intake import plan_intake
from newsmill.transforms.stages.cleaning.samples import Samples, sampled_share
from newsmill.transforms.stages.filtering.apply import DROPS
from newsmill.transforms.stages.reading.chunk_files import ChunkFile
from newsmill.transforms.stages.reading.counts import checked_total
from newsmill.transforms.stages.reading.read import Chunks
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.work.part_files import DRAFTS, NewPart, by_language
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.tables import WorkTable

# Several chunks at once, since each batch pays for planning its filters and compiling its cues.
_BYTES_A_BATCH = 9 << 20


@dataclass(frozen=True)
class Totals:
    """How many rows a run read, and how many of them it passed over."""

    rows: int
    already_seen: int
    held_back: int

    @property
    def taken_in(self) -> int:
        return self.rows - self.already_seen - self.held_back


@dataclass(frozen=True)
class Notes:
    """What cleaning writes beside the drafts. `samples` are of `sampled_share` of the articles."""

    drops: WorkTable
    edits: WorkTable
    losses: WorkTable
    samples: WorkTable
    sampled_share: float


@dataclass(frozen=True)
class Drafts:
    parts: Parts
    notes: Notes
    totals: Totals


@dataclass
class _PartCounts(RowCounts):
    drafts: int = 0
    text_bytes: int = 0


def clean(run: Run, steps: ActiveSteps, chunks: Chunks, now: datetime) -> Drafts:
    """Make drafts of the rows that are new, and delete the chunks."""
    units = list(enumerate(plan_parts(chunks.files)))
    drafts = run.new_table("drafts", DRAFTS)
    notes = Notes(
        run.new_table("dropped rows", DROPS),
        run.new_table("edits", DRAFT_EDITS),
        run.new_table("losses", LOSSES),
        run.new_table("cleaning samples", CLEANING_SAMPLES.schema),
        # The report prices cleaning from a sample, which each build of the whole corpus draws anew.
        sampled_share=0 if run.change.extended else sampled_share(len(units)),
    )
    known = run.new_folder("known")
    cleaner = Cleaner(run.settings, steps, plan_intake(run, known, now))
    counts = run.executor.for_each(
        "clean", partial(_clean_part, cleaner, drafts, notes), units, _PartCounts
    )
    for spent in (chunks.folder, known):
        run.executor.remove_meanwhile(spent)

    read = checked_total([each.by_source for each in counts], run.settings.source)
    run.warnings.extend(read.warnings())
    seen, held = sum(each.already_seen for each in counts), sum(each.held_back for each in counts)
    parts = {
        number: NewPart(number, each.drafts, each.text_bytes, drafts)
        for number, each in enumerate(counts)
        if each.drafts
    }
    return Drafts(Parts(parts), notes, Totals(read.rows, seen, held))


def plan_parts(files: list[ChunkFile]) -> list[list[ChunkFile]]:
    """The chunks of each part. A worker holds one part in memory."""
    total = sum(file.n_bytes for file in files)
    size = unit_size(total, units=96, least=CHUNK_BYTES // 2, most=32 << 20)
    return list(pack(files, lambda file: file.n_bytes, size))


def _clean_part(
    cleaner: Cleaner, out: WorkTable, notes: Notes, part: int, files: list[ChunkFile]
) -> _PartCounts:
    counts, samples = _PartCounts(), Samples(notes.sampled_share)
    drafts, drops, edits, losses = [], [], [], []
    for some in pack(files, lambda file: file.n_bytes, _BYTES_A_BATCH):
        batch = cleaner.clean([file.rows() for file in some], counts, samples)
        drafts.append(batch.drafts)
        drops.append(conformed(batch.records.filter(batch.records["reason"].is_valid()), DROPS))
        edits.append(batch.edits)
        losses.append(batch.losses)
    table = pa.concat_tables(drafts)
    out.write(part, table, by_language(table))
    notes.drops.write(part, pa.concat_tables(drops))
    notes.edits.write(part, pa.concat_tables(edits))
    notes.losses.write(part, pa.concat_tables(losses))
    notes.samples.write(part, samples.as_table())
    counts.drafts, counts.text_bytes = table.num_rows, table["text"].nbytes
    return counts
