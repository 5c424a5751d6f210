"""Which of the kept articles go into which shard."""

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.batches import unit_size
from newsmill.transforms.work.partitions import Routed
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import SliceUnits
from newsmill.transforms.work.verdicts import Articles

# What a document weighs beside its text, so that a shard of headlines is not of millions.
_LABEL_BYTES = 256

_KEPT = f"""
SELECT row_id, n_bytes + {_LABEL_BYTES} AS weight, kind
FROM kept JOIN (
    SELECT *, row_number() OVER (ORDER BY split, lang)::INT AS kind
    FROM (SELECT DISTINCT split, lang FROM kept)
) USING (split, lang)
"""


def plan_shards(run: Run, kept: Articles, reuse: pa.Table | None) -> SliceUnits:
    """The row ids of each shard, with the signals that `reuse` has of them.

    Each split and language is cut into shards of even size.
    """
    with run.sql() as db:
        kept.load(db, "kept", ["split", "lang", "n_bytes"])
        row_ids, weights, kinds = db.sql(_KEPT).fetchnumpy().values()
    size = unit_size(int(weights.sum()), units=48, least=4 << 20, most=256 << 20)
    shards = []
    for kind in np.unique(kinds):
        rows = np.flatnonzero(kinds == kind)
        rows = rows[np.argsort(row_ids[rows], kind="stable")]
        ends = np.cumsum(weights[rows])
        even = -(-ends[-1] // -(-ends[-1] // size))
        cuts = np.flatnonzero(np.diff((ends - weights[rows]) // even)) + 1
        shards += [(even, each) for each in np.split(row_ids[rows], cuts)]
    # From the largest down, since the runner deals units out in turn.
    listed = [each for _, each in sorted(shards, key=lambda shard: -shard[0])]
    units = np.repeat(np.arange(len(listed)), np.array(list(map(len, listed)), np.int64))
    table = pa.table({"row_id": np.concatenate([row_ids[:0], *listed])})
    if reuse:
        found, wanted = reuse["row_id"].to_numpy(), table["row_id"].to_numpy()
        rows = found.searchsorted(wanted)
        signals = reuse.take(pa.array(rows, mask=found.take(rows, mode="clip") != wanted))
        table = signals.set_column(0, "row_id", table["row_id"])
    return run.new_units("shard plan", Routed(table, units))
