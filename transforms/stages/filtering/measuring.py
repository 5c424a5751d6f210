"""Measuring signals: ours and the user's, on new articles and on stored documents."""

import math
import numbers
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import TEXT, columns_of, whole
from newsmill.transforms.base.conditions import literal, queried
from newsmill.transforms.base.functions import OwnFunction, complaint
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.filtering.signals import Signal, with_makeup
from newsmill.transforms.text.language_detection import language_scores
from newsmill.transforms.text.measures.endings import STANDS_FOR_THE_REST

LOSS_TOTALS = pa.schema(
    {
        "doc_id": pa.string(),
        "furniture_chars": pa.int64(),
        "lost_link_to_rest": pa.bool_(),
        "lost_notice": pa.bool_(),
    }
)

_DECIMALS = 4
_LARGEST = 1e100
# What these rules take is the story's own text.
_NOT_FURNITURE = ("repeat", "pull_quote", "formula", "undecodable", "misread_japanese")


def loss_totals_query(passages: str) -> str:
    """SQL from a table like `stripped` to `LOSS_TOTALS`. Equal rows share their passages."""
    return f"""
    SELECT doc_id, sum(chars)::BIGINT AS furniture_chars, bool_or(is_link) AS lost_link_to_rest,
           bool_or(is_notice) AS lost_notice
    FROM (
        SELECT DISTINCT doc_id, hash(passage), length(passage) AS chars,
               rule IN ('wall', 'notice') AS is_notice,
               length(passage) < 400 AND regexp_matches(passage, {literal(STANDS_FOR_THE_REST)})
                   AS is_link
        FROM {passages} WHERE rule NOT IN {_NOT_FURNITURE}
    ) GROUP BY doc_id
    """


def loss_totals(passages: Iterable[pa.Table]) -> pa.Table:
    return queried(pa.concat_tables(passages), loss_totals_query("documents"))


def measured(articles: pa.Table, losses: pa.Table, signals: Sequence[Signal]) -> pa.Table:
    """The articles with a column for each signal that needs no other article.

    A signal sees the columns of `documents` but for tokens, `lang_chance`, and those of
    `LOSS_TOTALS` and `Makeup`. An article that `losses` lacks has lost nothing.
    """
    if not signals:
        return articles
    rows = pc.index_in(articles["doc_id"], whole(losses["doc_id"]).cast(pa.string()))
    totals = {
        name: pc.if_else(rows.is_valid(), losses[name].take(rows), nothing)
        for name, nothing in zip(LOSS_TOTALS.names[1:], (0, False, False), strict=True)
    }
    columns = columns_of(articles)
    given = with_makeup(pa.table(columns | totals))
    for signal in signals:
        if signal.measure:
            columns[signal.name] = stored_form(signal.measure(given), signal)
    return pa.table(columns)


def remeasured(documents: pa.Table, losses: pa.Table, signals: Sequence[Signal]) -> pa.Table:
    """Like `measured`, for stored documents, whose language has to be judged again."""
    texts = whole(documents["text"]).cast(TEXT)
    chances = language_scores(texts, whole(documents["lang"]))
    articles = pa.table(columns_of(documents) | {"text": texts, "lang_chance": chances})
    return measured(articles, losses, signals)


def stored_form(values: object, signal: Signal) -> pa.Array:
    """A signal's values with its type. Our shares are rounded, but not down to nothing."""
    column = whole(values if isinstance(values, pa.ChunkedArray) else pa.array(values))
    column = column.cast(signal.type)
    if not (signal.meaning and pa.types.is_floating(signal.type)):
        return column
    shares = column.to_numpy(zero_copy_only=False)
    rounded = np.clip(shares.round(_DECIMALS), (shares > 0) * 10.0**-_DECIMALS, 1)
    return pa.array(rounded, mask=np.isnan(shares))


def own_signal(name: str, function: OwnFunction) -> Signal:
    return Signal(name, partial(_call_for_each, name, function), pa.float64())


def _call_for_each(name: str, function: OwnFunction, articles: pa.Table) -> pa.Array:
    measure, values = function.load(), []
    for row, text in enumerate(articles["text"].to_pylist()):
        try:
            values.append(_number(measure(text)) if text else None)
        except (Exception, SystemExit) as error:
            article = articles.select(["link", "id", "doc_id"]).slice(row, 1).to_pylist()[0]
            known_as = next(filter(None, article.values()))
            raise InputError(
                f"The signal {name} ({function.name}) failed on the article {known_as}: "
                f"{complaint(error)}"
            ) from error
    return pa.array(values, pa.float64())


def _number(value: object) -> float | None:
    if value is None:
        return None
    if not isinstance(value, numbers.Real | np.bool_):
        raise TypeError(f"it returned {type(value).__name__}, not a number")
    if abs(float(value)) > _LARGEST:
        raise ValueError(f"it returned {value}, which is too large to add up")
    return None if math.isnan(value) else float(value)
