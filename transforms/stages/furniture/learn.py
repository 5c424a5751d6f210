"""The pass that learns furniture from samples of each feed and site, and lists it in the corpus."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import conformed, table_of, unit_size
from newsmill.transforms.base.columns.texts import applied, whole
from newsmill.transforms.corpus.keys.origins import feed_name, site_name
from newsmill.transforms.corpus.tables import BOILERPLATE
from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture.entries import Entry, as_seen
from newsmill.transforms.stages.furniture.headlines import judge_lists
from newsmill.transforms.stages.furniture.judge import judge_passages
from newsmill.transforms.stages.furniture.known import KEYS, SPECIAL, Known
from newsmill.transforms.stages.furniture.lines import judge_lines
from newsmill.transforms.stages.furniture.linked_titles import (
    ANY_TITLE,
    TITLES,
    judge_links,
    title_table,
)
from newsmill.transforms.stages.furniture.listing import (
    ENTRIES,
    key_table,
    new_entries,
    special_table,
)
from newsmill.transforms.stages.furniture.sample import OF_ONE_SITE, draw_samples
from newsmill.transforms.stages.furniture.site_names import judge_titles, without_site_name
from newsmill.transforms.stages.furniture.words import split_words, title_bytes
from newsmill.transforms.text.links import canonical_link
from newsmill.transforms.work.partitions import Partitions, Routed
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.pipelines import Shuffle
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import SliceUnits
from newsmill.transforms.work.tables import WorkTable, grouped

_TITLE_COLUMNS = ["feed_key", "site_key", "title_key"]
# Of a longer text, the start and the end are enough.
_MOST_CHARACTERS = 40_000
_LINKS_SEEN = 100


@dataclass(frozen=True)
class Furniture:
    """The work tables from which a worker makes its `Known`."""

    keys: WorkTable
    special: WorkTable
    titles: WorkTable

    def read(self) -> Known:
        return Known(self.keys.read(0), self.special.read(0), self.titles.read(0))


def learn_furniture(run: Run, parts: Parts) -> Furniture:
    """What earlier runs have listed, and what this one learns, which it adds to the list."""
    settings, learnt = run.settings.boilerplate, run.new_table("learnt furniture", ENTRIES)
    if settings.remove and parts.new_parts() and len(samples := draw_samples(run, parts)):
        run.executor.shuffle(LearnFurniture(*_plan(run, samples), parts, settings, learnt))
    listed = _entries(run.folder.read_table(run.change.extended, BOILERPLATE))
    new = new_entries(listed, _entries(learnt.read_all()), settings)
    with run.sql() as db:
        run.add_rows(BOILERPLATE, db.from_arrow(new))
    furniture = Furniture(
        run.new_table("furniture keys", KEYS),
        run.new_table("special furniture", SPECIAL),
        run.new_table("linked titles", TITLES),
    )
    entries = _entries([listed, new])
    furniture.keys.write(0, key_table(entries, settings))
    furniture.special.write(0, special := special_table(entries))
    scopes = special.filter(pc.equal(special["line"], ANY_TITLE))["scope"].to_numpy()
    articles = (parts.read(part, _TITLE_COLUMNS) for part in parts.by_number if len(scopes))
    furniture.titles.write(0, title_table(articles, scopes))
    return furniture


def _entries(tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([ENTRIES.empty_table(), *(conformed(each, ENTRIES) for each in tables)])


def _plan(run: Run, samples: pa.Table) -> tuple[SliceUnits, Partitions]:
    """The requests for texts, each with its partition. Partitions get about equal amounts."""
    numbers = samples["sample"].to_numpy()
    sizes = np.bincount(numbers, np.minimum(samples["n_chars"].to_numpy(), _MOST_CHARACTERS))
    target = unit_size(int(sizes.sum()), units=32, least=2 << 20, most=64 << 20)
    _, partitions = np.unique((np.cumsum(sizes) - sizes)[numbers] // target, return_inverse=True)
    plan = Partitions(int(partitions.max()) + 1)
    wanted = plan.by_part(samples.append_column("partition", [partitions]))
    return run.new_units("sampled stories", wanted), plan


class LearnFurniture(Shuffle):
    """From requests for the sampled stories to `learnt`: each sample's entries."""

    def __init__(
        self,
        requests: SliceUnits,
        partitions: Partitions,
        parts: Parts,
        settings: BoilerplateSettings,
        learnt: WorkTable,
    ) -> None:
        super().__init__("learn furniture", requests, partitions)
        self._parts, self._settings, self._learnt = parts, settings, learnt

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self.create()
            | self.route(fetch_stories, self._parts)
            | "stories into samples" >> beam.GroupByKey()
            | self.step(judge_samples, self._settings, self._learnt)
        )


def fetch_stories(parts: Parts, _: int, wanted: pa.Table) -> Routed:
    row_ids, positions = np.unique(wanted["row_id"].to_numpy(), return_inverse=True)
    found = pa.concat_tables(parts.fetch(row_ids, ["feed", "link", "title", "text"])).take(
        positions
    )
    is_long = wanted["n_chars"].to_numpy() > _MOST_CHARACTERS
    stories = found.set_column(3, "text", applied(_both_ends, whole(found["text"]), is_long))
    for name in ("sample", "is_site", "turn"):
        stories = stories.append_column(name, wanted[name])
    return Routed(stories, wanted["partition"].to_numpy())


def _both_ends(text: str) -> str:
    return f"{text[: _MOST_CHARACTERS // 2]}\n{text[-_MOST_CHARACTERS // 2 :]}"


def judge_samples(
    settings: BoilerplateSettings, out: WorkTable, partition: int, stories: pa.Table
) -> None:
    stories, rows = stories.sort_by("turn"), []
    for _, sample in grouped(stories, stories["sample"].to_numpy()):
        feed, site = _origin(sample)
        rows += [
            (feed, line, count, len(sample), site if settings.passages else None, place)
            for line, place, count in judge_sample(sample, site or feed, settings)
        ]
    out.write(partition, table_of(rows, ENTRIES))


def _origin(sample: pa.Table) -> tuple[str, str | None]:
    """The name of the feed or site that was sampled, and the site that its stories are on."""
    links = [canonical_link(link or "") for link in sample["link"][:_LINKS_SEEN].to_pylist()]
    [(site, count)] = Counter(map(site_name, links)).most_common(1)
    name = site if sample["is_site"][0].as_py() else feed_name(sample["feed"][0].as_py(), links[0])
    return name, site if site and count >= OF_ONE_SITE * len(links) else None


def judge_sample(sample: pa.Table, site: str, settings: BoilerplateSettings) -> list[Entry]:
    """The furniture of some stories, which have a `title` and a `text`."""
    column, texts = whole(sample["title"]).fill_null(""), whole(sample["text"])
    titles, skipped = column.to_pylist(), title_bytes(column, texts)
    if not settings.passages:
        pairs = zip(texts.to_pylist(), skipped.tolist(), strict=True)
        return list(judge_lines([text.encode()[size:].decode() for text, size in pairs], settings))
    names = list(judge_titles(titles, site, settings))
    endings = tuple(as_seen(entry.line) for entry in names)
    titles = [without_site_name(title, endings) for title in titles]
    passages = judge_passages(split_words(texts, skipped), titles, settings)
    links = list(judge_links(titles, bodies := texts.to_pylist()))
    return [*names, *passages, *links, *(judge_lists(titles, bodies, settings) if links else ())]
