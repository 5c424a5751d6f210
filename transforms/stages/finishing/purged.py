"""The copies of purged articles that the duplicates' pass would miss.

Those are excerpts, which it keeps, and filtered rows, whose evidence would quote the text.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import columns_of, flags, whole
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.tables import WorkTable

_KEYS = ["title_key", "text_key", "sentence_keys"]
_TRACES = pa.schema({"trace": pa.uint64(), "doc_id": pa.string(), "label": pa.string()})
# One may be chance. That is enough only for a row which is dropped in any case.
_TRACES_OF_A_COPY = 2


def purged_traces(run: Run) -> WorkTable | None:
    """The hashes of the purged titles, texts and opening sentences, each with its removal."""
    tables = []
    for removal in run.change.removals:
        for file in removal.withheld if removal.purged else ():
            for rows in run.folder.read_parquet(file, ["doc_id", *_KEYS]):
                found = _traces(rows)
                labels = rows["doc_id"].take(found["row"]), pa.repeat(removal.label, len(found))
                tables.append(pa.table([found["trace"], *labels], _TRACES.names))
    if not tables:
        return None
    (traces := run.new_table("purged traces", _TRACES)).write(0, pa.concat_tables(tables))
    return traces


def with_purged_as_removed(articles: pa.Table, purged: pa.Table) -> pa.Table:
    """The articles, with the verdict `removed` for those that have a purged one's traces."""
    shared = _traces(articles).join(purged, "trace", join_type="inner", use_threads=False)
    pairs = shared.group_by(["row", "doc_id", "label"], use_threads=False)
    counted = pairs.aggregate([("trace", "count_distinct")]).sort_by("label")
    is_filtered = flags(pc.equal(articles["reason"].take(counted["row"]), Reason.FILTERED))
    are_many = counted["trace_count_distinct"].to_numpy() >= _TRACES_OF_A_COPY
    copies = counted.filter(is_filtered | are_many)
    label = copies["label"].take(pc.index_in(np.arange(len(articles)), whole(copies["row"])))
    verdict = {"reason": Reason.REMOVED.value, "detail": label, "evidence": None}
    changed = {k: pc.if_else(label.is_valid(), new, articles[k]) for k, new in verdict.items()}
    return pa.table(columns_of(articles) | changed)


def _traces(keys: pa.Table) -> pa.Table:
    """Each key as 64 bits, beside the `row` that has it."""
    lists = whole(keys["sentence_keys"])
    rows, traces = [pc.list_parent_indices(lists).to_numpy()], [lists.flatten().to_numpy()]
    for name in _KEYS[:2]:
        rows.append(np.flatnonzero(flags(keys[name].is_valid())))
        traces.append(np.frombuffer(b"".join(keys[name].drop_null().to_pylist()), "<u8")[::2])
    return pa.table({"row": np.concatenate(rows), "trace": np.concatenate(traces)})
