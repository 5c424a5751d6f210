"""The pass that drops articles with the same link or the same text as a better one."""

from functools import partial
from typing import Any

import apache_beam as beam
import numpy as np

from newsmill.transforms.base.columns.hashes import Words, leading_words
from newsmill.transforms.stages.duplicates import by_link, by_text
from newsmill.transforms.work.partitions import Partitions
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.pipelines import Shuffle
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sieve import Sieve
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import VERDICTS, Articles

_KEYS = ["link_key", *by_text.KEYS]


def drop_equal(run: Run, parts: Parts) -> Articles:
    """The first pass over finished articles, so it takes all of them."""
    links, texts = (
        run.new_table("link verdicts", VERDICTS),
        run.new_table("text verdicts", VERDICTS),
    )
    if parts.new_parts():
        sieve = Sieve.of_new(run, "new links and texts", parts, partial(_keys, parts), len(_KEYS))
        run.executor.shuffle(FindEqual(parts, run.settings.dedupe.link_alone, links, texts, sieve))
    return Articles(parts).without(links, texts)


def _keys(parts: Parts, part: int) -> Words:
    return np.concatenate([leading_words(keys.drop_null()) for keys in parts.read(part, _KEYS)])


class FindEqual(Shuffle):
    """From parts to verdicts: by link into `links`, and then by text into `texts`.

    A verdict is in favour of a better copy, and none is against a published article.
    """

    BRANCHES, TRIPS = 2, 3

    def __init__(
        self, parts: Parts, link_alone: bool, links: WorkTable, texts: WorkTable, sieve: Sieve
    ) -> None:
        super().__init__("links and texts", parts.units(), Partitions.for_parts(parts))
        self._parts, self._link_alone, self._links, self._texts = parts, link_alone, links, texts
        self._sieve = sieve

    def expand(self, begin: Any) -> Any:
        parts, partitions, link_alone = self._parts, self.partitions, self._link_alone
        units = begin | self.create()
        withdrawn = (
            units
            | self.route(by_link.key_by_link, parts, partitions, self._sieve)
            | "links into partitions" >> beam.GroupByKey()
            | self.route(by_link.find_shared_links, partitions, link_alone)
            | "requests to parts" >> beam.GroupByKey()
            | self.route(by_link.fetch_versions, parts, partitions, link_alone)
            | "versions into partitions" >> beam.GroupByKey()
            | self.route(by_link.judge_versions, partitions, link_alone, self._links)
        )
        texts = units | self.route(by_text.key_by_text, parts, partitions, self._sieve)
        return (
            (texts, withdrawn)
            | "texts and withdrawals" >> beam.Flatten()
            | "texts into partitions" >> beam.GroupByKey()
            | self.step(by_text.judge_texts, self._texts)
        )
