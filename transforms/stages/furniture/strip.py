"""Which lines of a text can be stamps, and removing those that are."""

import re
from collections.abc import Container

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from newsmill.transforms.base.columns.texts import are_filled, as_bytes

_HEADING_CELLS = 28
_NO_HEADING = re.compile(r"[.!?。！？]\Z|[:：].")
_CODE = re.compile(r"\s|[\])};,]+\Z")
# So much repeated text, with next to nothing beside it, is one story under many titles.
_STORY_BYTES = 600
_STORY_SHARE = 0.9


def feed_name(feed: str | None, canonical_link: str) -> str:
    """Articles that name no feed are counted by their host."""
    return feed or canonical_link.partition("/")[0].partition("?")[0]


def feed_key(name: str) -> int:
    return xxh3_64_intdigest(name.encode(), seed=1)


def line_key(line: str, feed: int) -> int:
    """`key ^ feed` is the same for a line in every feed."""
    return xxh3_64_intdigest(line.encode()) ^ feed


def line_keys(titles: pa.Array, texts: pa.Array, feeds: pa.Array) -> pa.ListArray:
    """For each text, the keys of the lines below its title."""
    split = pc.split_pattern(texts, "\n")
    lines, rows, starts = (
        split.values,
        split.value_parent_indices().to_numpy(),
        split.offsets.to_numpy(),
    )
    title_lines = pc.count_substring(titles, "\n").to_numpy() + are_filled(titles)
    counts = (np.arange(len(lines)) >= (starts[:-1] + title_lines)[rows]) & are_filled(lines)
    hashes = np.fromiter(map(xxh3_64_intdigest, as_bytes(lines.filter(counts))), np.uint64)
    ends = np.append(0, np.cumsum(counts))[starts].astype(np.int32)
    return pa.ListArray.from_arrays(ends, hashes ^ feeds.to_numpy()[rows[counts]])


def without_stamps(
    title: str | None, text: str, feed: int, stamps: Container[int]
) -> tuple[str, list[str]]:
    r"""The text, and the lines that were removed from it. A heading stays if text follows it.

    >>> stamps = {line_key(line, 0) for line in ("はじめに", "関連", "無断転載を禁じます。")}
    >>> without_stamps("雪", "雪\nはじめに\n朝から降った。\n関連\n無断転載を禁じます。", 0, stamps)
    ('雪\nはじめに\n朝から降った。', ['無断転載を禁じます。', '関連'])
    """
    lines = text.split("\n")
    head, body = lines[: _title_lines(title)], lines[_title_lines(title) :]
    kept: list[str] = []
    removed: list[str] = []
    for line in reversed(body):
        if not line:
            if kept and kept[-1]:
                kept.append(line)
        elif line_key(line, feed) not in stamps or _CODE.match(line) or (kept and _heads(line)):
            kept.append(line)
        else:
            removed.append(line)
    size = sum(len(line.encode()) for line in removed)
    if not removed or size > max(_STORY_BYTES, _STORY_SHARE * len(text.encode())):
        return text, []
    return "\n".join([*head, *reversed(kept)]).strip("\n"), removed


def _title_lines(title: str | None) -> int:
    """A title that was left out of the text is how its body opens."""
    return title.count("\n") + 1 if title else 0


def _heads(line: str) -> bool:
    if line.endswith((":", "：")):
        return True
    cells = len(line) + sum(character >= "\u2e80" for character in line[:_HEADING_CELLS])
    return cells <= _HEADING_CELLS and not _NO_HEADING.search(line)
