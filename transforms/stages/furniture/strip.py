"""Removing furniture from texts."""

import re
from collections.abc import Container
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns.texts import Flags, replaced, whole
from newsmill.transforms.corpus.keys.lines import feed_name, line_key
from newsmill.transforms.text.links import canonical_link

REMOVED_LINES = pa.schema({"key": pa.uint64(), "feed": pa.string(), "line": pa.string()})

_HEADING_CELLS = 28
_NO_HEADING = re.compile(r"[.!?。！？]\Z|[:：].")
_CODE = re.compile(r"\s|[\])};,]+\Z")
# So much repeated text, with next to nothing beside it, is one story under many titles.
_STORY_BYTES = 600
_STORY_SHARE = 0.9


class Stripped(NamedTuple):
    """Texts without their furniture, which of them `changed`, and each line that went, once."""

    texts: pa.Array
    changed: Flags
    lines: pa.Table


def strip_furniture(drafts: pa.Table, furniture_keys: pa.ChunkedArray) -> Stripped:
    keys, suspects = _keys_in(drafts, furniture_keys)
    columns = ["link", "feed", "title", "feed_key", "text"]
    texts, changed, lines = [], [], {}
    for draft in drafts.select(columns).filter(suspects).to_pylist():
        text, gone = without_furniture(draft["title"], draft["text"], draft["feed_key"], keys)
        changed.append(bool(gone))
        texts += [text] if gone else []
        for line in gone:
            if (key := line_key(line, draft["feed_key"])) not in lines:
                lines[key] = (
                    key,
                    feed_name(draft["feed"], canonical_link(draft["link"] or "")),
                    line,
                )
    suspects[suspects] = changed
    removed = table_of(list(lines.values()), REMOVED_LINES)
    return Stripped(replaced(whole(drafts["text"]), suspects, texts), suspects, removed)


def _keys_in(drafts: pa.Table, furniture_keys: pa.ChunkedArray) -> tuple[set[int], Flags]:
    """The keys of the furniture that these drafts hold, and which rows hold some."""
    lines = drafts["line_keys"].combine_chunks()
    keys, rows = lines.flatten(), lines.value_parent_indices()
    in_any_feed = pc.bit_wise_xor(keys, drafts["feed_key"].combine_chunks().take(rows))
    is_furniture = pc.or_(pc.is_in(keys, furniture_keys), pc.is_in(in_any_feed, furniture_keys))
    holds_some = np.zeros(drafts.num_rows, np.bool_)
    holds_some[rows.filter(is_furniture).to_numpy()] = True
    return set(keys.filter(is_furniture).unique().to_pylist()), holds_some


def without_furniture(
    title: str | None, text: str, feed: int, keys: Container[int]
) -> tuple[str, list[str]]:
    r"""The text without the lines that have these keys, and those lines.

    A heading stays if text follows it.

    >>> keys = {line_key(line, 0) for line in ("はじめに", "関連", "無断転載を禁じます。")}
    >>> without_furniture("雪", "雪\nはじめに\n朝から降った。\n関連\n無断転載を禁じます。", 0, keys)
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
        elif line_key(line, feed) not in keys or _CODE.match(line) or (kept and _is_heading(line)):
            kept.append(line)
        else:
            removed.append(line)
    size = sum(len(line.encode()) for line in removed)
    if not removed or size > max(_STORY_BYTES, _STORY_SHARE * len(text.encode())):
        return text, []
    return "\n".join([*head, *reversed(kept)]).strip("\n"), removed


def _title_lines(title: str | None) -> int:
    """How many lines the title takes. One that was left out is how the body opens."""
    return title.count("\n") + 1 if title else 0


def _is_heading(line: str) -> bool:
    if line.endswith((":", "：")):
        return True
    cells = len(line) + sum(character >= "\u2e80" for character in line[:_HEADING_CELLS])
    return cells <= _HEADING_CELLS and not _NO_HEADING.search(line)
