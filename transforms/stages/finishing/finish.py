"""Finishing all parts of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import NoneType

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.spans import spans_of
from newsmill.transforms.base.columns.texts import TEXT, chosen, columns_of, flags, replaced, whole
from newsmill.transforms.corpus.keys.columns import title_keys
from newsmill.transforms.corpus.tables import CLEANING_SAMPLES
from newsmill.transforms.stages.benchmarks.verdicts import SharedScreen
from newsmill.transforms.stages.benchmarks.wanted import Wanted
from newsmill.transforms.stages.cleaning.clean import Drafts
from newsmill.transforms.stages.cleaning.drafts import LOSSES
from newsmill.transforms.stages.cleaning.samples import Samples
from newsmill.transforms.stages.filtering.apply import DROPS
from newsmill.transforms.stages.finishing.articles import Finisher
from newsmill.transforms.stages.finishing.purged import purged_traces, with_purged_as_removed
from newsmill.transforms.stages.finishing.tables import (
    COUNTS,
    MASK_COUNTS,
    CleaningNotes,
    counted,
    counted_masks,
)
from newsmill.transforms.stages.furniture.learn import Furniture
from newsmill.transforms.stages.furniture.strip import Stripped, strip_furniture
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.work.part_files import DRAFTS, FINISHED, NewPart, by_language
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import Slice, read_slices
from newsmill.transforms.work.tables import WorkTable


@dataclass(frozen=True)
class Finished:
    """The new articles that passed the filters, the rows that did not, and what cleaning did."""

    parts: Parts
    drops: tuple[WorkTable, ...]
    notes: CleaningNotes


@dataclass(frozen=True)
class _Outputs:
    articles: WorkTable
    drops: WorkTable
    losses: WorkTable
    counts: WorkTable
    masks: WorkTable
    samples: WorkTable
    sampled_share: float


def finish(
    run: Run,
    steps: ActiveSteps,
    drafts: Drafts,
    furniture: Furniture,
    splits: dict[int, Slice],
    benchmarks: Sequence[Wanted],
) -> Finished:
    signals = steps.signal_columns
    out = _Outputs(
        run.new_table("finished", pa.schema([*FINISHED, *signals])),
        run.new_table("dropped articles", DROPS),
        run.new_table("lost furniture", LOSSES),
        run.new_table("cleaning counts", COUNTS),
        run.new_table("mask counts", MASK_COUNTS),
        run.new_table("furniture samples", CLEANING_SAMPLES.schema),
        drafts.notes.sampled_share,
    )
    finisher = Finisher(run.settings, steps, run.change.run, run.change.rebuild)
    parts = drafts.parts.new_parts()
    units = [(part.number, (part, splits.get(part.number))) for part in parts]
    screen = SharedScreen.of(run, benchmarks if parts else ())
    inputs = (furniture, drafts.notes.losses, purged_traces(run), screen)
    run.executor.for_each("finish", partial(_finish_part, finisher, *inputs, out), units, NoneType)

    losses, samples = (drafts.notes.losses, out.losses), (drafts.notes.samples, out.samples)
    notes = CleaningNotes(out.counts, drafts.notes.edits, out.masks, losses, samples)
    finished = {part.number: replace(part, finished=out.articles) for part in parts}
    return Finished(Parts(finished, signals), (drafts.notes.drops, out.drops), notes)


def _finish_part(
    finisher: Finisher,
    furniture: Furniture,
    earlier_losses: WorkTable,
    purged: WorkTable | None,
    screen: SharedScreen | None,
    out: _Outputs,
    number: int,
    unit: tuple[NewPart, Slice | None],
) -> None:
    part, fixed_splits = unit
    drafts = pa.table(part.read(DRAFTS.names)[1])
    stripped = strip_furniture(drafts, furniture.read(), finisher.settings.boilerplate)
    articles = finisher.finish(
        _retitled(drafts, stripped.titles),
        stripped.texts,
        [earlier_losses.read(number), stripped.losses],
        fixed_splits and read_slices([fixed_splits]),
    )
    if purged:
        articles = with_purged_as_removed(articles, purged.read(0))
    if screen:
        articles = screen.read().judged(articles)

    columns, is_kept = columns_of(articles), flags(articles["reason"].is_null())
    changed = stripped.changed & is_kept
    spans = spans_of(stripped.texts, whole(drafts["text"]), changed)
    # Not `if_else`, which leaves the bytes of a text behind its null.
    rewritten = pa.array(np.arange(len(drafts)), mask=~(changed & flags(spans.is_null())))
    stored = {"is_kept": is_kept, "spans": spans, "text": stripped.texts.take(rewritten)}
    finished = pa.table(columns | stored)
    out.articles.write(number, finished, by_language(drafts))
    # The length of an empty text is left out, like that of a row which was never cleaned.
    n_chars = pc.if_else(columns["text_key"].is_valid(), columns["n_chars"], None)
    out.drops.write(number, pa.table(columns | {"n_chars": n_chars}).filter(~is_kept))
    out.losses.write(number, stripped.losses)
    out.counts.write(number, counted(articles))
    out.masks.write(number, counted_masks(articles, finisher.settings.privacy.mask))
    out.samples.write(number, _samples(drafts, stripped, out.sampled_share))


def _retitled(drafts: pa.Table, titles: pa.Array) -> pa.Table:
    columns = columns_of(drafts)
    changed = flags(pc.not_equal(titles, columns["title"]))
    keys = replaced(columns["title_key"], changed, title_keys(titles.filter(changed).cast(TEXT)))
    return pa.table(columns | {"title": titles, "title_key": keys})


def _samples(drafts: pa.Table, stripped: Stripped, share: float) -> pa.Table:
    samples = Samples(share)
    wanted = stripped.changed & samples.wants(drafts["doc_id"])
    columns = (drafts["doc_id"], drafts["lang"], drafts["text"], stripped.texts)
    for doc_id, lang, before, after in zip(
        *(chosen(each, wanted) for each in columns), strict=True
    ):
        samples.add(doc_id, lang, "boilerplate", before, after)
    return samples.as_table()
