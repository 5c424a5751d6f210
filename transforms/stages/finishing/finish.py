"""From a part's drafts to its articles: without boilerplate, with their keys and splits."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns.lengths import lengths
from newsmill.transforms.base.columns.texts import columns_of, flags, replaced, rows_where, whole
from newsmill.transforms.corpus.keys.columns import text_keys
from newsmill.transforms.corpus.schemas import CLEANING
from newsmill.transforms.corpus.splits import SPLITS, hashed_splits
from newsmill.transforms.settings.corpus import SplitSettings
from newsmill.transforms.stages.cleaning.clean import REJECTIONS
from newsmill.transforms.stages.cleaning.samples import Samples
from newsmill.transforms.stages.furniture.learn import REMOVED, stamps_in
from newsmill.transforms.stages.furniture.strip import feed_name, line_key, without_stamps
from newsmill.transforms.text.links import canonical_link
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import byte_rows
from newsmill.transforms.work.parts import ARTICLES, read_draft, row_of, write_part
from newsmill.transforms.work.slices import Slice, read_slices
from newsmill.transforms.work.tables import write_table
from newsmill.transforms.work.verdicts import Tier

COUNTED = pa.schema([field for field in CLEANING if field.name != "run"])


@dataclass(frozen=True)
class Finisher:
    work: WorkFolder
    shares: SplitSettings
    sampled_share: float
    run: int
    rebuilding: bool

    def finish(self, part: int, pinned_splits: Slice | None) -> None:
        drafts = read_draft(self.work, part)
        text = self._without_boilerplate(part, drafts)
        columns, n_chars = columns_of(drafts) | text_keys(text), lengths(text)
        columns |= {
            "text": text,
            "run": pa.repeat(self.run, len(text)),
            "n_chars": n_chars,
            "n_bytes": pc.binary_length(text),
            "boilerplate_chars": columns["n_chars"].to_numpy() - n_chars,
        }
        columns |= self._splits(
            pc.coalesce(columns["link_key"], columns["text_key"]), pinned_splits
        )
        articles = pa.table(columns)
        has_text = flags(articles["text_key"].is_valid())
        write_part(self.work, part, rows_where(articles.select(ARTICLES.names), has_text))
        write_table(self.work.file("empty", part), _as_empty(articles.filter(~has_text)))
        write_table(self.work.file("cleaning", part), _counted(articles))

    def _without_boilerplate(self, part: int, drafts: pa.Table) -> pa.Array:
        stamp_keys, is_stamped = stamps_in(self.work, drafts)
        columns = ["doc_id", "lang", "link", "feed", "title", "feed_key", "text"]
        stamped = drafts.select(columns).filter(is_stamped)
        samples, removed, texts = Samples(self.sampled_share), {}, []
        for draft, is_sampled in zip(
            stamped.to_pylist(), samples.wants(stamped["doc_id"]), strict=True
        ):
            before, feed = draft["text"], draft["feed_key"]
            after, gone = without_stamps(draft["title"], before, feed, stamp_keys)
            texts.append(after)
            for line in gone:
                if (key := line_key(line, feed)) not in removed:
                    name = feed_name(draft["feed"], canonical_link(draft["link"] or ""))
                    removed[key] = (key, name, line)
            if is_sampled:
                samples.add(draft["doc_id"], draft["lang"], "boilerplate", before, after)
        samples.write(self.work, "finish", part)
        table = table_of(list(removed.values()), REMOVED)
        write_table(self.work.file("removed-lines", part), table)
        return replaced(whole(drafts["text"]), is_stamped, texts)

    def _splits(self, keys: pa.Array, pinned: Slice | None) -> dict[str, pa.Array]:
        splits = hashed_splits(byte_rows(keys), self.shares)
        was_published = np.zeros(len(splits), bool)
        if pinned:
            pins = read_slices([pinned])
            rows = row_of(pins["place"].to_numpy())
            splits[rows] = pc.index_in(pins["split"], pa.array(SPLITS))
            was_published[rows] = pins["was_published"]
        held_out = np.where(was_published, Tier.FORMERLY_HELD_OUT, Tier.NEWLY_HELD_OUT)
        tiers = np.where(self.rebuilding & (splits != SPLITS.index("train")), held_out, Tier.NEW)
        return {"split": pa.array(SPLITS).take(splits), "tier": pa.array(tiers, pa.int8())}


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
