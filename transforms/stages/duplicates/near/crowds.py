"""Crowds: articles that resemble so many others that MinHash cannot propose all their pairs.

A template with a few slots makes one. Its members are compared all with all, up to a size that
bounds what each of them costs.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.stages.duplicates.overlaps import Overlaps
from newsmill.transforms.work.tables import Integers
from newsmill.transforms.work.verdicts import Tier

MOST_MEMBERS = 20_000
MOST_BYTES = 64 << 20


def connected_groups(worse: Integers, better: Integers) -> pa.Table:
    """Each `row_id` of some pairs, and as its `crowd` the least one that the pairs connect it to.

    >>> connected_groups(np.array([9, 7, 4]), np.array([7, 5, 8])).to_pydict()
    {'row_id': [4, 5, 7, 8, 9], 'crowd': [4, 5, 5, 4, 5]}
    """
    row_ids, ends = np.unique([worse, better], return_inverse=True)
    roots = np.arange(len(row_ids))
    while ends.size:
        np.minimum.at(roots, ends.max(axis=0), ends.min(axis=0))
        while (roots != (higher := roots[roots])).any():
            roots = higher
        ends = roots[ends]
        ends = ends[:, ends[0] != ends[1]]
    return pa.table({"row_id": row_ids, "crowd": row_ids[roots]})


def twins(
    settings: DedupeSettings, best_first: pa.Table, folded: pa.Array
) -> Iterator[tuple[int, int, float]]:
    """Each member of a crowd that gives way, the most similar kept one, and their similarity."""
    overlaps, row_ids = Overlaps(folded), best_first["row_id"].to_pylist()
    splits = best_first["split"].combine_chunks().dictionary_encode().indices.to_numpy()
    is_kept = np.ones(len(row_ids), np.bool_)
    n_published = int((best_first["tier"].to_numpy() == Tier.PUBLISHED).sum())
    for row, with_earlier in enumerate(overlaps.with_earlier(n_published), n_published):
        kept = np.flatnonzero(is_kept[:row])
        shared = with_earlier[kept]
        similarities = shared / (overlaps.sizes[row] + overlaps.sizes[kept] - shared)
        is_twin = similarities >= np.where(splits[kept] == splits[row], *settings.thresholds())
        if is_twin.any():
            is_kept[row], nearest = False, np.argmax(similarities * is_twin)
            yield row_ids[row], row_ids[kept[nearest]], float(similarities[nearest])
