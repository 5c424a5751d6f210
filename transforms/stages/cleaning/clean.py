"""Cleaning all chunks of a run into parts of drafts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa

from newsmill.transforms.base.batches import conformed, pack
from newsmill.transforms.corpus.tables import CLEANING_SAMPLES
from newsmill.transforms.stages.cleaning.drafts import DRAFT_EDITS, LOSSES, Cleaner, RowCounts
from newsmill.transforms.stages.cleaning.intake import Intake, plan_intake
from newsmill.transforms.stages.cleaning.plan import CLEAN, TEXTS_FOLDER, CleaningPlan
from newsmill.transforms.stages.cleaning.samples import Samples, sampled_share
from newsmill.transforms.stages.filtering.apply import DROPS
from newsmill.transforms.stages.reading.chunk_files import ChunkFile
from newsmill.transforms.stages.reading.counts import SourceCounts, checked_total
from newsmill.transforms.stages.reading.read import Chunks
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.work.part_files import LABELS, TEXTS, NewPart, by_language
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
    chunk_rows: list[int] = field(default_factory=list)


def clean(run: Run, steps: ActiveSteps, chunks: Chunks, plan: CleaningPlan) -> Drafts:
    """Make drafts of the rows that are new, and delete the chunks."""
    units = sorted(plan.parts.items())
    out = run.new_table(f"{CLEAN}/labels", LABELS), run.new_table(TEXTS_FOLDER, TEXTS)
    notes = Notes(
        run.new_table(f"{CLEAN}/drops", DROPS),
        run.new_table(f"{CLEAN}/edits", DRAFT_EDITS),
        run.new_table(f"{CLEAN}/losses", LOSSES),
        run.new_table(f"{CLEAN}/samples", CLEANING_SAMPLES.schema),
        # The report prices cleaning from a sample, which each build of the whole corpus draws anew.
        sampled_share=0 if run.change.extended else sampled_share(len(units)),
    )
    known = run.new_folder("known")
    cleaner = Cleaner(run.settings, steps, plan_intake(run, known, plan.now) if units else Intake())
    spends = {number: [file.path for file in files] for number, files in units}
    counts = run.executor.for_each(
        CLEAN, partial(_clean_part, cleaner, out, notes), units, _PartCounts, spends
    )
    for spent in (chunks.folder, known):
        run.executor.remove_meanwhile(spent)

    skipped = [{x.source: SourceCounts(x.seen_rows, unparsed=x.seen_rows)} for x in chunks.read]
    read = checked_total([*(each.by_source for each in counts), *skipped], run.settings.source)
    run.warnings.extend(read.warnings())
    seen = read.unparsed + sum(each.already_seen for each in counts)
    totals = Totals(read.rows, seen, sum(each.held_back for each in counts))
    parts, taken_in = {}, dict[str, int]()
    for (number, files), each in zip(units, counts, strict=True):
        if each.drafts:
            parts[number] = NewPart(number, each.drafts, each.text_bytes, *out)
        if not each.held_back:
            taken_in.update(zip((file.path for file in files), each.chunk_rows, strict=True))
    chunks.record(run, taken_in)
    return Drafts(Parts(parts), notes, totals)


def _clean_part(
    cleaner: Cleaner, out: Sequence[WorkTable], notes: Notes, part: int, files: list[ChunkFile]
) -> _PartCounts:
    counts, samples = _PartCounts(), Samples(notes.sampled_share)
    drafts, drops, edits, losses = [], [], [], []
    for some in pack(files, lambda file: file.n_bytes, _BYTES_A_BATCH):
        tables = [file.rows() for file in some]
        counts.chunk_rows += [rows.count for rows in tables]
        batch = cleaner.clean(tables, counts, samples)
        drafts.append(batch.drafts)
        drops.append(conformed(batch.records.filter(batch.records["reason"].is_valid()), DROPS))
        edits.append(batch.edits)
        losses.append(batch.losses)
    table = pa.concat_tables(drafts)
    for each in out:
        each.write(part, table, by_language(table))
    notes.drops.write(part, pa.concat_tables(drops))
    notes.edits.write(part, pa.concat_tables(edits))
    notes.losses.write(part, pa.concat_tables(losses))
    notes.samples.write(part, samples.as_table())
    counts.drafts, counts.text_bytes = table.num_rows, table["text"].nbytes
    return counts
