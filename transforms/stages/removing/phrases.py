"""The titles and openings of purged articles, which the notes on other articles may quote."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import Flags, matching, whole
from newsmill.transforms.stages.removing.holders import Holders, are_among

# All phrases are one pattern, and a purge of a whole feed would make it too slow.
MOST_ARTICLES = 200
# Shorter ones stand in other texts by chance.
_LEAST_BYTES, _MOST_BYTES = 16, 80
_QUOTING_COLUMNS = ("passage", "before", "after", "line", "evidence")
_VALUES = re.compile(r"^(?:\w+ = [^;]*; )*")


def phrases_of(holders: Holders, doc_ids: pa.Array) -> list[str] | None:
    """How the first two lines of each article open. None if they are too many to search for."""
    texts: set[str] = set()
    for text in _texts(holders, doc_ids):
        texts.add(text)
        if len(texts) > MOST_ARTICLES:
            return None
    lines = (line.encode() for text in texts for line in re.split("\n+", text, maxsplit=2)[:2])
    long_enough = (line for line in lines if len(line) >= _LEAST_BYTES)
    return sorted({line[:_MOST_BYTES].decode(errors="ignore") for line in long_enough})


def are_quoting(rows: pa.Table, phrases: Sequence[str]) -> Flags:
    """Which rows of a table of notes have one of the phrases."""
    found, pattern = np.zeros(len(rows), np.bool_), "|".join(map(_escaped, phrases))
    for name in set(_QUOTING_COLUMNS) & set(rows.column_names) if phrases else ():
        found |= matching(whole(rows[name]), pattern)
    return found


def _escaped(phrase: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", phrase)


def _texts(holders: Holders, doc_ids: pa.Array) -> Iterator[str]:
    for holder in holders.documents:
        if any(are_among(x["doc_id"], doc_ids).any() for x in holders.read(holder, ["doc_id"])):
            for rows in holders.read(holder, ["doc_id", "text"]):
                yield from rows["text"].filter(are_among(rows["doc_id"], doc_ids)).to_pylist()
    for drops in holders.read_drops():
        evidence = drops["evidence"].filter(are_among(drops["doc_id"], doc_ids)).drop_null()
        yield from (_VALUES.sub("", each) for each in evidence.to_pylist())
