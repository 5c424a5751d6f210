"""Pairs of articles that share a band and whose signatures are alike, in four steps."""

from collections.abc import Iterable

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.repeats import may_repeat
from newsmill.transforms.corpus.keys.minhash import BANDS, BINS, band_keys
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.work.partitions import Buckets, byte_rows
from newsmill.transforms.work.parts import fetch, part_of
from newsmill.transforms.work.published import FIRST_PUBLISHED_PART
from newsmill.transforms.work.slices import Routed, Slice, read_slices, write_slices
from newsmill.transforms.work.tables import Integers, write_table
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


def key_by_band(buckets: Buckets, part: int, standing: Slice) -> Routed:
    """From the articles of a part that no other rule has dropped, to band buckets."""
    places = np.sort(read_slices([standing])["place"].to_numpy())
    stored = pa.concat_tables(fetch(buckets.work, places, ["signature"]))
    keys = band_keys(byte_rows(stored["signature"])).ravel()
    table = pa.table({"band": keys, "place": np.repeat(places, BANDS)})
    return buckets.scatter("band-keys", part, table, keys)


def find_shared_bands(buckets: Buckets, bucket: int, slices: Iterable[Slice]) -> Routed:
    """From a band bucket to the parts whose signatures it needs."""
    keys = read_slices(slices)
    keys = keys.take(may_repeat(keys["band"].to_numpy()))
    is_new = part_of(keys["place"].to_numpy()) < FIRST_PUBLISHED_PART
    wanted = keys.filter(pc.is_in(keys["band"], keys["band"].filter(is_new)))
    path = buckets.file("band-requests", bucket)
    return write_slices(path, wanted, buckets.holders(wanted["place"].to_numpy()))


def fetch_signatures(buckets: Buckets, part: int, slices: Iterable[Slice]) -> Routed:
    """From a part back to band buckets, now with the signatures."""
    wanted = read_slices(slices).sort_by("place")
    found = fetch(buckets.work, wanted["place"].to_numpy(), ["signature", "split", *RANK_COLUMNS])
    members = pa.concat_tables(found)
    members = members.append_column("band", wanted["band"])
    return buckets.scatter("band-members", part, members, wanted["band"].to_numpy())


def pair_up(
    settings: DedupeSettings, buckets: Buckets, bucket: int, slices: Iterable[Slice]
) -> None:
    """Store a band bucket's candidates."""
    members = read_slices(slices).sort_by([("band", "ascending"), *BEST_FIRST])
    places, rows = members["place"].to_numpy(), byte_rows(members["signature"])
    splits = members["split"].combine_chunks().dictionary_encode().indices.to_numpy()
    _, firsts, sizes = np.unique(members["band"].to_numpy(), return_index=True, return_counts=True)
    ranks = np.arange(len(places)) - np.repeat(firsts, sizes)
    within, across = settings.thresholds()
    new = np.flatnonzero((members["tier"].to_numpy() > Tier.PUBLISHED) & (ranks > 0))
    found = [CANDIDATES.empty_table()]
    for start in range(0, len(new), _ROWS_A_COMPARISON):
        chunk = new[start : start + _ROWS_A_COMPARISON]
        distances = distances_to_rivals(ranks[chunk])
        row, rival = np.nonzero(distances)
        worse, better = chunk[row], chunk[row] - distances[row, rival]
        estimates = (rows[worse] == rows[better]).sum(axis=1, dtype=np.uint8) / BINS
        excess = np.full(distances.shape, -np.inf, np.float32)
        excess[row, rival] = estimates - np.where(splits[worse] == splits[better], within, across)
        crowded = ranks[chunk] > 2 * _REACH
        chosen = _proposed(excess, crowded)[row, rival]
        columns = [places[worse], places[better], excess[row, rival], crowded[row]]
        found.append(pa.table([column[chosen] for column in columns], schema=CANDIDATES))
    write_table(buckets.work.file("candidates", bucket), pa.concat_tables(found))


def distances_to_rivals(ranks: Integers) -> Integers:
    """For each member, how far above it in its band each of its rivals is, or else 0."""
    steps, ranks = np.arange(2 * _REACH), ranks[:, None]
    return np.where(steps < _REACH, ranks - steps, steps - _REACH + 1) * (steps < ranks)


def _proposed(
    excess: npt.NDArray[np.float32], crowded: npt.NDArray[np.bool_]
) -> npt.NDArray[np.bool_]:
    """All rivals that may be similar enough; in a crowd only the best and the most alike."""
    plausible = excess >= -_MARGIN
    allowed = np.repeat(~crowded[:, None], excess.shape[1], axis=1)
    for rivals in (plausible.argmax(axis=1), excess.argmax(axis=1)):
        allowed[np.arange(len(excess)), rivals] = True
    return plausible & allowed
