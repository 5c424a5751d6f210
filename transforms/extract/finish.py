"""From a part's drafts to its articles: without boilerplate, with their keys and splits."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.batches import table_of
from newsmill.transforms.boilerplate.lines import feed_name, line_key, without_stamps
from newsmill.transforms.boilerplate.stamps import REMOVED, stamps_in
from newsmill.transforms.corpus.schemas import CLEANING
from newsmill.transforms.corpus.splits import hashed_split
from newsmill.transforms.dedupe.keys import text_keys
from newsmill.transforms.dedupe.links import canonical_link
from newsmill.transforms.dedupe.ranks import Tier
from newsmill.transforms.extract.clean import REJECTIONS
from newsmill.transforms.extract.samples import Samples
from newsmill.transforms.settings.corpus import SplitSettings
from newsmill.transforms.work.parts import ARTICLES, read_draft, row_of, write_part
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import Slice, read_slices, write_table

COUNTED = pa.schema([field for field in CLEANING if field.name != "run"])


@dataclass(frozen=True)
class Finisher:
    scratch: Scratch
    shares: SplitSettings
    sampled_share: float
    rebuilding: bool

    def finish(self, part: int, pinned_splits: Slice | None) -> None:
        drafts = read_draft(self.scratch, part)
        texts = self._without_boilerplate(part, drafts)
        text = pa.array(texts, pa.large_string())
        columns = dict(zip(drafts.column_names, drafts.columns, strict=True)) | text_keys(texts)
        columns |= {
            "text": text,
            "n_chars": pc.utf8_length(text),
            "n_bytes": pc.binary_length(text),
            "boilerplate_chars": pc.subtract(pc.utf8_length(drafts["text"]), pc.utf8_length(text)),
        }
        columns |= self._splits(pc.coalesce(drafts["link_key"], columns["text_key"]), pinned_splits)
        articles = pa.table(columns)
        has_text = pc.is_valid(articles["text_key"])
        write_part(self.scratch, part, articles.filter(has_text).select(ARTICLES.names))
        write_table(
            self.scratch.file("empty", part), _as_empty(articles.filter(pc.invert(has_text)))
        )
        write_table(self.scratch.file("cleaning", part), _counted(articles))

    def _without_boilerplate(self, part: int, drafts: pa.Table) -> list[str]:
        texts: list[str] = drafts["text"].to_pylist()
        stamp_keys, rows = stamps_in(self.scratch, drafts)
        stamped = drafts.select(["doc_id", "lang", "link", "feed", "title", "feed_key"]).take(rows)
        samples, removed = Samples(self.sampled_share), {}
        for row, draft in zip(rows.to_pylist(), stamped.to_pylist(), strict=True):
            before, feed = texts[row], draft["feed_key"]
            texts[row], gone = without_stamps(draft["title"], before, feed, stamp_keys)
            for line in gone:
                if (key := line_key(line, feed)) not in removed:
                    name = feed_name(draft["feed"], canonical_link(draft["link"] or ""))
                    removed[key] = (key, name, line)
            if samples.wants(draft["doc_id"]):
                samples.add(draft["doc_id"], draft["lang"], "boilerplate", before, texts[row])
        samples.write(self.scratch, "finish", part)
        table = table_of(list(removed.values()), REMOVED)
        write_table(self.scratch.file("removed-lines", part), table)
        return texts

    def _splits(self, keys: pa.ChunkedArray, pinned: Slice | None) -> dict[str, pa.Array]:
        splits = np.array([key and hashed_split(key, self.shares) for key in keys.to_pylist()], "O")
        was_published = np.zeros(len(splits), bool)
        if pinned:
            pins = read_slices([pinned])
            rows = row_of(pins["place"].to_numpy())
            splits[rows], was_published[rows] = pins["split"], pins["was_published"]
        held_out = np.where(was_published, Tier.FORMERLY_HELD_OUT, Tier.NEWLY_HELD_OUT)
        tiers = np.where(self.rebuilding & (splits != "train"), held_out, Tier.NEW)
        return {"split": pa.array(splits, pa.string()), "tier": pa.array(tiers, pa.int8())}


def _as_empty(articles: pa.Table) -> pa.Table:
    details = [
        "nothing but boilerplate" if removed else None
        for removed in articles["boilerplate_chars"].to_pylist()
    ]
    labels = [articles[name] for name in REJECTIONS.names[:-2]]
    return pa.table([*labels, ["empty"] * len(details), details], schema=REJECTIONS)


def _counted(articles: pa.Table) -> pa.Table:
    sums: list[tuple[object, str]] = [
        ([], "count_all"),
        *((name, "sum") for name in COUNTED.names[3:]),
    ]
    counted = articles.group_by(["lang", "feed"], use_threads=False).aggregate(sums)
    return counted.rename_columns(COUNTED.names).cast(COUNTED)
