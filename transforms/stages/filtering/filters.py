"""The filters: named SQL conditions on which an article is dropped. The first that holds counts.

A corpus remembers them by name, so a name never changes.
"""

from typing import NamedTuple

from newsmill.transforms.corpus.reasons import Reason


class Filter(NamedTuple):
    """A DuckDB `condition`, in which `$source_languages` is the setting `source.languages`.

    A drop has the reason `filtered` and the filter's name as its detail, unless the filter has a
    `reason` of its own and an SQL expression for the `detail`.
    """

    name: str
    condition: str
    reason: Reason = Reason.FILTERED
    detail: str | None = None


# On finished articles: the columns of `documents` but for tokens, the signals, and the keys.
FILTERS = (
    Filter(
        "empty",
        "text_key IS NULL",
        Reason.EMPTY,
        "if(boilerplate_chars > 0, 'nothing but boilerplate', NULL)",
    ),
    Filter("wall", "is_wall"),
    Filter("garbled", "garbled_share >= 0.1"),
    Filter("repetitive", "repeated_share >= 0.75"),
    Filter("no_words", "letter_share = 0"),
)

_AT_ITS_ORIGIN = "concat(source, ', ', row_noun, ' ', number, ': ', {})".format

# On records, whose text is still raw: for rows that are not worth a draft.
ROW_FILTERS = (
    Filter("too_long", "too_long", Reason.TOO_LONG, _AT_ITS_ORIGIN("fault")),
    Filter("malformed", "fault IS NOT NULL", Reason.MALFORMED, _AT_ITS_ORIGIN("fault")),
    # A row without any text is dropped as empty, whichever languages are wanted.
    Filter(
        "language",
        "len($source_languages) > 0 AND lang NOT IN $source_languages AND NOT is_blank",
        Reason.LANGUAGE,
        _AT_ITS_ORIGIN("lang, ' is not in source.languages'"),
    ),
)

# On records that have the label of the removal that took them, if one did. No corpus is too old.
REMOVED = Filter("removed", "removal IS NOT NULL", Reason.REMOVED, "removal")
