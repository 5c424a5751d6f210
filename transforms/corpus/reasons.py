"""Why a row is dropped: the values of `dropped.reason`, and the words for each."""

from enum import StrEnum
from typing import Self


class Reason(StrEnum):
    why: str

    def __new__(cls, name: str, why: str) -> Self:
        reason = str.__new__(cls, name)
        reason._value_, reason.why = name, why
        return reason

    MALFORMED = "malformed", "the row could not be read"
    TOO_LONG = "too_long", "it is above the size limit"
    LANGUAGE = "language", "its language is not among those asked for"
    EMPTY = "empty", "no text was left after cleaning"
    FILTERED = "filtered", "it meets that filter's condition"
    REMOVED = "removed", "newsmill remove took it out, or an article of which it is a copy"
    BENCHMARK = "benchmark", "it holds most of an item of that benchmark"
    DUPLICATE_LINK = "duplicate_link", "another version of the story under its link was preferred"
    LATER_VERSION = "later_version", "an earlier version under its link was already published"
    DUPLICATE_TEXT = "duplicate_text", "another article has the same text"
    NEAR_DUPLICATE = "near_duplicate", "another article has nearly the same text"
    SPLIT_LEAK = "split_leak", "an article in another split is similar, or has the same sentences"


# The reasons whose `detail` is a name, by which their drops are counted.
NAMED = (Reason.FILTERED.value, Reason.BENCHMARK.value)


def label(reason: str, detail: str | None) -> str:
    """The name under which a drop is counted: its reason, and its filter or benchmark.

    >>> label("filtered", "short"), label("split_leak", "similarity 0.712, in val")
    ('filtered (short)', 'split_leak')
    """
    return f"{reason} ({detail})" if reason in NAMED else reason


def why(reason: str) -> str:
    """The words for a stored reason, which a newer newsmill may have written."""
    words = {each.value: each.why for each in Reason}
    return words.get(reason, "a newer newsmill can say what that means")
