"""The signals: measures of an article that are stored as columns of `documents`.

A corpus remembers them by name, so a name never changes.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import TEXT, Flags, flags, whole
from newsmill.transforms.text.measures.characters import Makeup, Shares, makeup
from newsmill.transforms.text.measures.endings import are_cut_off, prose_shares
from newsmill.transforms.text.measures.repetition import repeated_shares
from newsmill.transforms.text.measures.walls import are_walls

# A longer text is whole, whatever link or notice stood beside it.
_LONGEST_EXCERPT_BYTES = 2_500


class Signal(NamedTuple):
    """A column of `type`, and its `meaning` in a few words.

    `measure` gives its values for a table of articles, with the columns that `measured` names. A
    signal without one needs the whole corpus, and is measured once duplicates are gone.
    """

    name: str
    measure: Callable[[pa.Table], Any] | None
    type: pa.DataType
    meaning: str = ""


def has_body(articles: pa.Table) -> Flags:
    return ~flags(pc.equal(articles["text"], articles["title"].cast(TEXT)))


def is_cut(articles: pa.Table) -> Flags:
    is_short = np.array(pc.binary_length(articles["text"])) <= _LONGEST_EXCERPT_BYTES
    is_excerpt = is_short & flags(articles["lost_link_to_rest"])
    return np.array(is_excerpt | are_cut_off(_texts(articles), has_body(articles), is_short))


def is_wall(articles: pa.Table) -> Flags:
    return are_walls(_texts(articles), flags(articles["lost_notice"]))


def letter_share(articles: pa.Table) -> Shares:
    return _makeup(articles).letters


def digit_share(articles: pa.Table) -> Shares:
    return _makeup(articles).digits


def garbled_share(articles: pa.Table) -> Shares:
    return _makeup(articles).garble


def prose_share(articles: pa.Table) -> Shares:
    return prose_shares(_texts(articles), flags(articles["title"].is_valid()))


def repeated_share(articles: pa.Table) -> Shares:
    return repeated_shares(_texts(articles))


def lang_score(articles: pa.Table) -> pa.ChunkedArray:
    return articles["lang_chance"]


def furniture_share(articles: pa.Table) -> pa.ChunkedArray:
    lost = articles["furniture_chars"].cast(pa.float64())
    return pc.divide(lost, pc.max_element_wise(pc.add(lost, articles["n_chars"]), 1))


def _texts(articles: pa.Table) -> pa.Array:
    return whole(articles["text"])


def _makeup(articles: pa.Table) -> Makeup:
    return Makeup(*(articles[name].to_numpy() for name in Makeup._fields))


def with_makeup(articles: pa.Table) -> pa.Table:
    """The articles with a column for each field of `Makeup`, which one pass gives."""
    for name, shares in makeup(_texts(articles))._asdict().items():
        articles = articles.append_column(name, [shares])
    return articles


_FLAG, _SHARE = pa.bool_(), pa.float64()

REUSED_SHARE = Signal("reused_share", None, _SHARE, "in sentences that another document has too")
N_COPIES = Signal("n_copies", None, pa.int32(), "copies that were dropped in its favour")

SIGNALS = (
    Signal("has_body", has_body, _FLAG, "it is more than its title"),
    Signal("is_cut", is_cut, _FLAG, "it stops before the story does"),
    Signal("is_wall", is_wall, _FLAG, "it is an error, log-in, consent or robot page"),
    Signal("letter_share", letter_share, _SHARE, "letters, outside web addresses"),
    Signal("digit_share", digit_share, _SHARE, "digits"),
    Signal("garbled_share", garbled_share, _SHARE, "characters that a wrong encoding has left"),
    Signal("prose_share", prose_share, _SHARE, "of the body, in lines that end as a sentence does"),
    Signal("repeated_share", repeated_share, _SHARE, "that says again what the text has said"),
    Signal("lang_score", lang_score, _SHARE, "the confidence that it is in its language"),
    Signal("furniture_share", furniture_share, _SHARE, "of the page's text, stripped as furniture"),
    REUSED_SHARE,
    N_COPIES,
)
