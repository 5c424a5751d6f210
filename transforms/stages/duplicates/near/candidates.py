"""Finding pairs of articles that share a band and whose signatures are alike."""

from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam
import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.hashes import Words, byte_rows
from newsmill.transforms.base.columns.repeats import may_repeat
from newsmill.transforms.base.columns.texts import Flags
from newsmill.transforms.corpus.keys.minhash import BANDS, BINS, band_keys
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.work.partitions import Partitions, Routed
from newsmill.transforms.work.parts import FIRST_PUBLISHED_PART, Parts, part_of
from newsmill.transforms.work.pipelines import Shuffle
from newsmill.transforms.work.sieve import Sieve
from newsmill.transforms.work.tables import Integers, WorkTable
from newsmill.transforms.work.units import Unit
from newsmill.transforms.work.verdicts import BEST_FIRST, RANK_COLUMNS, Tier

# `excess` is the estimated similarity less the threshold that applies to the pair.
# `crowded`: the two met among so many others that not all pairs were tried.
CANDIDATES = pa.schema(
    {"worse": pa.int64(), "better": pa.int64(), "excess": pa.float32(), "crowded": pa.bool_()}
)

# An article is held against this many of the best in its band, and as many of the next better.
# So a band costs time in proportion to its members.
_REACH = 16
# Over three standard deviations of the estimate.
_MARGIN = 0.13
_ROWS_A_COMPARISON = 1_024


class FindCandidates(Shuffle):
    """Locality-sensitive hashing: from the articles that `units` list, to `candidates`.

    The worse of a pair is a published article only where that shows how far a crowd reaches.
    """

    TRIPS = 2

    def __init__(
        self,
        name: str,
        units: Sequence[Unit],
        partitions: Partitions,
        parts: Parts,
        settings: DedupeSettings,
        candidates: WorkTable,
        sieve: Sieve,
    ) -> None:
        super().__init__(name, units, partitions)
        self._parts, self._settings, self._candidates = parts, settings, candidates
        self._sieve = sieve

    def expand(self, begin: Any) -> Any:
        return (
            begin
            | self.create()
            | self.route(key_by_band, self._parts, self.partitions, self._sieve)
            | "bands into partitions" >> beam.GroupByKey()
            | self.route(find_shared_bands, self.partitions)
            | "requests to parts" >> beam.GroupByKey()
            | self.route(fetch_signatures, self._parts, self.partitions)
            | "signatures into partitions" >> beam.GroupByKey()
            | self.step(pair_up, self._settings, self._candidates)
        )


def bands_of(articles: pa.Table) -> Words:
    """The `BANDS` keys of each article in turn."""
    return band_keys(byte_rows(articles["signature"])).ravel()


def key_by_band(
    parts: Parts, partitions: Partitions, sieve: Sieve, part: int, listed: pa.Table | None = None
) -> Routed:
    stored = parts.listed(part, listed, ["signature", "row_id"])
    keys = bands_of(stored)
    passing = sieve.passing(keys)
    keys, row_ids = keys[passing], stored["row_id"].to_numpy()[passing // BANDS]
    return partitions.by_key(pa.table({"band": keys, "row_id": row_ids}), keys)


def find_shared_bands(partitions: Partitions, _: int, keys: pa.Table) -> Routed:
    """Ask the parts for the articles in each band that a new one shares with another."""
    keys = keys.take(may_repeat(keys["band"].to_numpy()))
    is_new = part_of(keys["row_id"].to_numpy()) < FIRST_PUBLISHED_PART
    return partitions.by_part(keys.filter(pc.is_in(keys["band"], keys["band"].filter(is_new))))


def fetch_signatures(parts: Parts, partitions: Partitions, _: int, wanted: pa.Table) -> Routed:
    """Send those articles back to their band's partition, now with their signatures."""
    wanted = wanted.sort_by("row_id")
    members = pa.concat_tables(parts.fetch(wanted["row_id"], ["signature", "split", *RANK_COLUMNS]))
    members = members.append_column("band", wanted["band"])
    return partitions.by_key(members, wanted["band"].to_numpy())


def pair_up(settings: DedupeSettings, out: WorkTable, partition: int, members: pa.Table) -> None:
    """Store a partition's candidates."""
    members = members.sort_by([("band", "ascending"), *BEST_FIRST])
    row_ids, rows = members["row_id"].to_numpy(), byte_rows(members["signature"])
    splits = members["split"].combine_chunks().dictionary_encode().indices.to_numpy()
    _, firsts, sizes = np.unique(members["band"].to_numpy(), return_index=True, return_counts=True)
    ranks = np.arange(len(row_ids)) - np.repeat(firsts, sizes)
    within, across = settings.thresholds()

    def candidates(wanted: Flags) -> Iterator[pa.Table]:
        listed = np.flatnonzero(wanted & (ranks > 0))
        for start in range(0, len(listed), _ROWS_A_COMPARISON):
            chunk = listed[start : start + _ROWS_A_COMPARISON]
            distances = distances_to_rivals(ranks[chunk])
            row, rival = np.nonzero(distances)
            worse, better = chunk[row], chunk[row] - distances[row, rival]
            estimates = (rows[worse] == rows[better]).sum(axis=1, dtype=np.uint8) / BINS
            thresholds = np.where(splits[worse] == splits[better], within, across)
            excess = np.full(distances.shape, -np.inf, np.float32)
            excess[row, rival] = estimates - thresholds
            crowded = ranks[chunk] > 2 * _REACH
            chosen = _proposed(excess, crowded)[row, rival]
            columns = [row_ids[worse], row_ids[better], excess[row, rival], crowded[row]]
            yield pa.table([column[chosen] for column in columns], schema=CANDIDATES)

    is_new = members["tier"].to_numpy() > Tier.PUBLISHED
    found = pa.concat_tables([CANDIDATES.empty_table(), *candidates(is_new)])
    # A new member has met only some of its crowd's published ones, and these lead to the others.
    in_a_crowd = np.isin(row_ids, found.filter(found["crowded"])["worse"].to_numpy())
    has_a_crowd = np.repeat(np.logical_or.reduceat(in_a_crowd, firsts), sizes)
    out.write(partition, pa.concat_tables([found, *candidates(has_a_crowd & ~is_new)]))


def distances_to_rivals(ranks: Integers) -> Integers:
    """For each member, how far above it in its band each of its rivals is, or else 0."""
    steps, ranks = np.arange(2 * _REACH), ranks[:, None]
    return np.where(steps < _REACH, ranks - steps, steps - _REACH + 1) * (steps < ranks)


def _proposed(excess: npt.NDArray[np.float32], crowded: Flags) -> Flags:
    """The rivals to check: all that may be similar enough, but in a crowd only two.

    Those are the best and the most alike.
    """
    plausible = excess >= -_MARGIN
    allowed = np.repeat(~crowded[:, None], excess.shape[1], axis=1)
    for rivals in (plausible.argmax(axis=1), excess.argmax(axis=1)):
        allowed[np.arange(len(excess)), rivals] = True
    return plausible & allowed
