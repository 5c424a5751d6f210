"""Removing what a user's pattern matches, in linear time.

One search of RE2 is linear, but each may read to the text's end, as `a.*b|a` does. So a long text
with many matches is searched a window at a time.
"""

import re

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import TEXT, Flags, flags, matching

_MOST_MATCHES = 200
_WINDOW = 2000
# Whole lines if they fit, or else whole words.
_WINDOWS = re.compile(
    rf".{{1,{_WINDOW}}}\Z|.{{1,{_WINDOW}}}\n|.{{1,{_WINDOW}}} |.{{{_WINDOW}}}", re.DOTALL
)
_LINE = re.compile(r"([^\n]*)(\n*)")
# Marks where a match was. Clean text has no control characters.
_GONE = "\x01"


def check_pattern(pattern: str) -> None:
    """Raise a `ValueError` that gives the cause, unless `without_matches` can take the pattern."""
    if r"\C" in pattern.replace("\\\\", ""):
        raise ValueError(r"\C would cut characters in half")
    try:
        for form in (pattern, f"((?m){pattern})"):
            matching(pa.array([""], TEXT), form)
    except pa.ArrowInvalid as error:
        cause = str(error).removeprefix("Invalid regular expression: ")
        raise ValueError(
            f"{cause}. Patterns are RE2's, which has no lookaround and no backreferences"
        ) from None


def are_matched(texts: pa.Array, pattern: str) -> Flags:
    return matching(texts, f"(?m){pattern}")


def without_matches(texts: pa.Array, pattern: str) -> list[str]:
    r"""Remove all matches. `^` and `$` match at each line, and a line that is left empty goes.

    >>> without_matches(pa.array(["Pier\nPoints: 12\nIt is [ad] open."]), r"^Points: \d+$|\[ad]")
    ['Pier\nIt is open.']
    """
    pattern = f"(?m){pattern}"
    is_crowded = flags(pc.greater(pc.binary_length(texts), _WINDOW))
    pieces = pc.split_pattern_regex(texts.filter(is_crowded), pattern, max_splits=_MOST_MATCHES)
    is_crowded[is_crowded] = flags(pc.greater(pc.list_value_length(pieces), _MOST_MATCHES))
    at_once = iter(_marked(texts.filter(~is_crowded), pattern))
    by_window = (
        "".join(_marked(pa.array(_WINDOWS.findall(text), TEXT), pattern))
        for text in texts.filter(is_crowded).to_pylist()
    )
    return [_closed_up(next(by_window if each else at_once)) for each in is_crowded]


def _marked(texts: pa.Array, pattern: str) -> list[str]:
    marked: list[str] = pc.replace_substring_regex(texts, pattern, _GONE).to_pylist()
    return marked


def _closed_up(text: str) -> str:
    """A text without its marks, and without the spaces and lines that they leave over."""
    lines = []
    for line, breaks in _LINE.findall(text):
        if _GONE not in line:
            lines.append(line + breaks)
            continue
        kept = [""]
        for piece in filter(None, line.split(_GONE)):
            is_after_space = kept[-1].endswith(" ") or (len(kept) == 1 and line[0] == _GONE)
            if piece := piece.lstrip(" ") if is_after_space else piece:
                kept.append(piece)
        if rest := "".join(kept).rstrip():
            lines.append(rest + breaks)
    return "".join(lines).strip("\n")
