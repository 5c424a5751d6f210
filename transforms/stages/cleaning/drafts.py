"""Cleaning one batch of rows. A run and `--dry-run` both come through `Cleaner.clean`."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.batches import conformed
from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.lengths import lengths
from newsmill.transforms.base.columns.texts import (
    Flags,
    blanked,
    chosen,
    columns_of,
    flags,
    or_null,
    rows_where,
    whole,
)
from newsmill.transforms.corpus.keys.columns import story_keys
from newsmill.transforms.corpus.tables import EDITS, STRIPPED
from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.cleaning.intake import Intake
from newsmill.transforms.stages.cleaning.languages import with_languages
from newsmill.transforms.stages.cleaning.masking import (
    hold_values,
    with_complaints_masked,
    with_masks,
)
from newsmill.transforms.stages.cleaning.own_rules import with_own_rules
from newsmill.transforms.stages.cleaning.samples import Samples
from newsmill.transforms.stages.cleaning.swelling import with_swelling_marked
from newsmill.transforms.stages.filtering.apply import filtered
from newsmill.transforms.stages.filtering.filters import REMOVED
from newsmill.transforms.stages.reading.counts import SourceCounts, count_notable
from newsmill.transforms.stages.reading.former_ids import with_known_ids
from newsmill.transforms.stages.reading.marks import PLAIN, marked
from newsmill.transforms.stages.reading.records import checked, identified
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.text import TEXT_FIELDS
from newsmill.transforms.text.articles import Cleaned, clean_articles
from newsmill.transforms.text.edits import Edits
from newsmill.transforms.work.part_files import DRAFTS

DRAFT_EDITS, LOSSES = EDITS.without_run(), STRIPPED.without_run()


@dataclass
class RowCounts:
    """What became of some rows before cleaning: counts for the run's summary."""

    by_source: dict[str, SourceCounts] = field(default_factory=dict)
    already_seen: int = 0
    held_back: int = 0


class Batch(NamedTuple):
    """A cleaned batch. `records` are the rows taken in; those without a `reason` have a draft."""

    records: pa.Table
    drafts: pa.Table
    edits: pa.Table
    losses: pa.Table


@dataclass(frozen=True)
class Cleaner:
    settings: Settings
    steps: ActiveSteps
    intake: Intake = field(default_factory=Intake)

    def clean(self, tables: list[RowTable], counts: RowCounts, samples: Samples) -> Batch:
        records, is_known = self._new_records(tables, counts)
        has_fault = flags(records["fault"].is_valid())
        title, description, content = (
            blanked(whole(records[name]), has_fault) for name in TEXT_FIELDS
        )
        are_plain = [marked(records["marks"], PLAIN[name]) for name in TEXT_FIELDS]
        edits, removals = Edits(self.settings.boilerplate.keep), self.settings.cleaning.remove
        cleaned = clean_articles(title, description, content, self.steps.rules, are_plain, edits)
        text = with_own_rules(cleaned.text, records, removals, self.steps.own_code.rules, edits)
        kinds = self.settings.privacy.mask
        cleaned = with_masks(cleaned._replace(text=text), edits, kinds)
        records = with_complaints_masked(records, kinds)
        records = with_languages(records, cleaned.text, self.settings.source)
        records = records.append_column("removal", self.intake.removals_of(records))
        records = filtered(records, (REMOVED, *self.steps.row_filters), self.settings)

        stays = flags(records["reason"].is_null())
        is_held = stays & ~is_known & self.intake.are_too_young(records["published"])
        counts.held_back += int(is_held.sum())
        columns = columns_of(rows_where(records, stays & ~is_held))
        notes = _edit_tables(records, edits, stays & ~is_held)
        records, cleaned = rows_where(records, ~is_held), cleaned.rows_where(stays & ~is_held)
        count_notable(counts.by_source, records)
        return Batch(records, _drafts(columns, cleaned, samples, kinds), *notes)

    def _new_records(self, tables: list[RowTable], counts: RowCounts) -> tuple[pa.Table, Flags]:
        """The records that no run has seen; for a rebuild all, and which of them were seen."""
        for rows in tables:
            counts.by_source.setdefault(rows.source, SourceCounts()).count_rows(rows)
        records = identified(tables)
        is_known = np.zeros(records.num_rows, np.bool_)
        if self.intake.known:
            records, is_known = with_known_ids(records, tables, self.intake.are_known)
        if not self.intake.rebuilding:
            counts.already_seen += int(is_known.sum())
            records, is_known = rows_where(records, ~is_known), is_known[~is_known]
        records = checked(records, self.settings.source)
        return with_swelling_marked(records, self.settings.source), is_known


def _drafts(
    columns: dict[str, pa.Array], cleaned: Cleaned, samples: Samples, masked_kinds: list[str]
) -> pa.Table:
    raw = [columns[name] for name in TEXT_FIELDS]
    raw_chars, n_chars = sum(map(lengths, raw)), lengths(cleaned.text)
    field_chars = np.array([lengths(field) for field in cleaned.fields])
    markup_chars = np.maximum(0, raw_chars - field_chars.sum(axis=0))
    joints = np.maximum(0, np.count_nonzero(field_chars, axis=0) - 1)
    repeated_chars = np.maximum(0, field_chars.sum(axis=0) + joints - n_chars)

    sampled = samples.wants(columns["doc_id"])
    shown = (columns["doc_id"], columns["lang"], cleaned.text, *raw, *cleaned.fields)
    sampled &= (markup_chars > 0) | (repeated_chars > 0)
    sampled &= ~hold_values([*raw, *cleaned.fields], sampled, masked_kinds)
    for doc_id, lang, text, *fields in zip(*(chosen(each, sampled) for each in shown), strict=True):
        as_read, plain = ("\n".join(filter(None, some)) for some in (fields[:3], fields[3:]))
        samples.add(doc_id, lang, "markup", as_read, plain)
        samples.add(doc_id, lang, "repetition", plain, text)

    made = story_keys(columns["link"], columns["feed"], cleaned.title) | {
        "title": or_null(cleaned.title),
        "text": cleaned.text,
        "raw_key": hashes.raw_keys(raw),
        "with_markup": cleaned.had_markup,
        "n_chars": n_chars,
        "raw_chars": raw_chars,
        "markup_chars": markup_chars,
        "repeated_chars": repeated_chars,
    }
    return conformed(pa.table(columns | made), DRAFTS)


def _edit_tables(records: pa.Table, edits: Edits, has_draft: Flags) -> tuple[pa.Table, pa.Table]:
    """The rows of `DRAFT_EDITS` and of `LOSSES`."""

    def with_labels(found: list[tuple[str, int, Any]], column: str, schema: pa.Schema) -> pa.Table:
        found = [each for each in found if has_draft[each[1]]]
        rules, rows, values = zip(*found, strict=True) if found else ((), (), ())
        labels = records.select(["doc_id", "lang"]).take(pa.array(rows, pa.int64()))
        return conformed(pa.table(columns_of(labels) | {"rule": rules, column: values}), schema)

    counts = [(rule, *each) for rule, by_row in edits.counts.items() for each in by_row.items()]
    return (
        with_labels(counts, "removed_chars", DRAFT_EDITS),
        with_labels(edits.passages, "passage", LOSSES),
    )
