"""The queries that make the tallies, by the tally's name.

Each is given a batch of rows from one or more files, numbered in `_file`. So a group may have
several rows in a tally, and whoever reads it sums them.
"""

import pyarrow as pa

from newsmill.sql.flaws import FEED_LOSSES, FEED_SUMS, SELECTIONS, SHARES
from newsmill.transforms.base.conditions import quoted
from newsmill.transforms.corpus.reasons import NAMED
from newsmill.transforms.corpus.tables import CLEANING, DROPPED, EDITS
from newsmill.transforms.stages.filtering.signals import SIGNALS

# The bars of a histogram of shares. Ours are tallied as the end of their bar.
SHARE_ENDS = [0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 1]

_KIND = f"reason, if(reason IN {NAMED}, detail, NULL) AS name"
_CLEANING_SUMS = ", ".join(f"sum({x})::BIGINT AS {x}" for x in CLEANING.without_run().names[2:])

OF_TABLES = {
    DROPPED.name: {
        "drop_counts": f"""
            SELECT _file, {_KIND}, lang, run, count(*) AS rows FROM batch GROUP BY ALL""",
        "feed_losses": f"SELECT _file, {FEED_LOSSES.format(dropped='batch')}",
        "later_versions": """
            SELECT _file, duplicate_of AS doc_id, max(n_chars) AS n_chars
            FROM batch WHERE reason = 'later_version' GROUP BY ALL""",
        "drop_examples": f"""
            SELECT * EXCLUDE (examples), unnest(examples) AS example FROM (
                SELECT _file, {_KIND}, min_by(batch, (doc_id, detail), 3) AS examples
                FROM batch WHERE reason <> 'removed' GROUP BY ALL
            )""",
    },
    EDITS.name: {
        "edit_sums": """
            SELECT _file, rule, run, count(*) AS articles, sum(removed_chars)::BIGINT AS chars
            FROM batch GROUP BY ALL"""
    },
    CLEANING.name: {
        "cleaning_sums": f"SELECT _file, lang, {_CLEANING_SUMS} FROM batch GROUP BY ALL"
    },
}

# Feeds have dates such as the years 1 and 4021. One that lay ahead when its file was `_written`
# may have come since, so it keeps a row of its own.
_FEED_DATES = r"""
SELECT _file, lang, split, feed,
       if(feed IS NULL, regexp_extract(link, '^\w*:?//(?:[^/]*@)?([^/:?#]+)', 1), NULL) AS host,
       if(published > _written, published, NULL) AS ahead,
       count(*) AS documents, sum(n_chars)::BIGINT AS chars, sum(n_tokens)::BIGINT AS tokens,
       min(published) FILTER (published >= '1800-01-01') AS earliest,
       max(published) FILTER (published >= '1800-01-01') AS latest
FROM batch GROUP BY ALL
"""
_MASKS = """
SELECT _file, lang, feed, kind, sum(masks)::BIGINT AS masks, count(*) AS documents,
       count(*) FILTER (turn = 1) AS firsts
FROM (
    SELECT *, row_number() OVER (PARTITION BY _file, doc_id ORDER BY kind) AS turn
    FROM (
        SELECT DISTINCT _file, doc_id, lang, feed, masks.kind, masks.masks
        FROM masks JOIN batch USING (doc_id)
    )
)
GROUP BY ALL
"""


def of_documents(signals: list[pa.Field]) -> dict[str, str]:
    selections = ", ".join(
        f"count(*) FILTER ({each}) AS {quoted(f'documents {each}')}, "
        f"sum(if({each}, n_tokens, 0))::BIGINT AS {quoted(f'tokens {each}')}"
        for each in dict.fromkeys([*SELECTIONS, *SHARES.values()])
    )
    histograms = ", ".join(f"histogram({_value(x.name)}) AS {quoted(x.name)}" for x in signals)
    return {
        "feed_sums": f"SELECT _file, {FEED_SUMS.format(documents='batch')}",
        "feed_dates": _FEED_DATES,
        "mask_sums": _MASKS,
        "selection_sums": f"""
            SELECT _file, lang, split, run, sum(n_chars)::BIGINT AS chars,
                   sum(n_tokens)::BIGINT AS tokens, {selections}
            FROM batch GROUP BY ALL""",
        "length_counts": """
            SELECT _file, lang, n_tokens, count(*) AS documents FROM batch GROUP BY ALL""",
        "signal_counts": f"""
            SELECT _file, lang, _signal AS signal, unnest(map_keys(_counts)) AS value,
                   unnest(map_values(_counts))::BIGINT AS documents
            FROM (SELECT _file, lang, {histograms} FROM batch GROUP BY ALL)
            UNPIVOT (_counts FOR _signal IN (COLUMNS(* EXCLUDE (_file, lang))))""",
    }


def _value(signal: str) -> str:
    """What a signal is counted by. The range of the user's own is unknown, so they stay exact."""
    value = f"{quoted(signal)}::DOUBLE"
    if not any(each.name == signal and pa.types.is_floating(each.type) for each in SIGNALS):
        return value
    ends = " ".join(f"WHEN {value} <= {end} THEN {end}::DOUBLE" for end in SHARE_ENDS)
    return f"CASE {ends} ELSE {value} END"
