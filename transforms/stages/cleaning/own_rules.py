"""Applying the user's own rules to composed texts, after ours: patterns, and then functions."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import (
    Flags,
    are_filled,
    chosen,
    flags,
    matching,
    replaced,
)
from newsmill.transforms.base.functions import OwnFunction, complaint
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.cleaning import Removal
from newsmill.transforms.stages.reading.records import origin
from newsmill.transforms.text.edits import Edits
from newsmill.transforms.text.patterns import are_matched, without_matches


def with_own_rules(
    texts: pa.Array,
    records: pa.Table,
    removals: Sequence[Removal],
    functions: Sequence[OwnFunction],
    edits: Edits,
) -> pa.Array:
    """The texts after these rules, whose edits are counted like those of ours."""
    for removal in removals:
        where = are_filled(texts) & _are_of(records, removal.feed)
        where[where] = are_matched(texts.filter(where), removal.pattern)
        after = without_matches(texts.filter(where), removal.pattern)
        texts = _edited(texts, removal.name, where, after, edits)
    for function in functions:
        where, change, after = are_filled(texts), function.load(), []
        for row, text in zip(np.flatnonzero(where), chosen(texts, where), strict=True):
            try:
                after.append(_checked(change, text))
            except (Exception, SystemExit) as error:
                article = records.slice(row, 1).to_pylist()[0]
                raise InputError(_complaint(function.name, article, error)) from error
        texts = _edited(texts, function.name, where, after, edits)
    return texts


def _are_of(records: pa.Table, feed: str) -> Flags:
    """Which records have `feed` as their feed's name, or as their link's host or its domain."""
    if not feed:
        return np.ones(records.num_rows, np.bool_)
    host = re.escape(feed.removeprefix("www."))
    on_host = rf"(?i)^\s*(?:(?:https?:)?//)?(?:[^/?#]*[.@])?{host}(?::\d+)?(?:[/?#]|$)"
    return flags(pc.equal(records["feed"], feed)) | matching(records["link"], on_host)


def _checked(change: Callable[[str], object], text: str) -> str:
    if not isinstance(new := change(text), str):
        raise TypeError(f"it returned {type(new).__name__}, not a string")
    if new == text:
        return text
    new.encode()  # Half a surrogate pair cannot be stored.
    return unicodedata.normalize("NFC", new).rstrip().lstrip("\n")


def _complaint(rule: str, article: dict[str, Any], error: BaseException) -> str:
    # A stored document, which a dry run may try, no longer has its place in a source.
    place = f"at {origin(article)}" if "source" in article else article["doc_id"]
    link = f", {article['link']}" if article["link"] else ""
    return f"The rule {rule} failed on the article {place}{link}: {complaint(error)}"


def _edited(texts: pa.Array, rule: str, where: Flags, after: list[str], edits: Edits) -> pa.Array:
    rows = np.flatnonzero(where).tolist()
    for row, old, new in zip(rows, chosen(texts, where), after, strict=True):
        if new != old:
            edits.record(rule, row, old, new)
    return replaced(texts, where, after)
