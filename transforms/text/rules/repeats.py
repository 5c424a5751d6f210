"""What a text says twice: pull quotes, captions shown again, and a field that repeats itself."""

import re
from collections import Counter
from functools import partial

from newsmill.transforms.base.columns.echoes import may_echo
from newsmill.transforms.text.rules.rule import Rule

# Shorter lines repeat by right: refrains, headings, answers, rows of a table.
_SHORTEST_LINE = 50
_SHORTEST_JAPANESE_QUOTE = 20
_LONGEST_PULL_QUOTE = 400
# Each search reads the whole text, so their number is bounded.
_MOST_SEARCHES = 300
_EDGES = " \"“”„«»'‘’「」.,…。"
_SHORTEST_RUN = 100
_PROBE = 12
_CODE_OR_LIST = re.compile(r"^[-–\s•・■*#$>]|[=_{}<>|\\]|://|\w\(|[;:：]$")


def without_repeats(text: str) -> str:
    r"""Say a run of equal sentences once, and remove a line of prose that stands elsewhere too.

    >>> quote = "I have not seen the same sea twice in all these years"
    >>> without_repeats(f"Sea\n“{quote}.”\n“{quote},” he said.") == f"Sea\n“{quote},” he said."
    True
    >>> without_repeats("Book a room by the lake. " * 9 + "Book a room by the lake.")
    'Book a room by the lake.'
    """
    lines = [_once(line) if len(line) >= _SHORTEST_RUN else line for line in text.split("\n")]
    whole, kept, seen = "\n".join(lines), lines[:1], {lines[0]}
    # A line without a full stop that comes three times is a refrain.
    times, is_gone = Counter(lines), False
    for line in lines[1:]:
        if len(line) >= (_SHORTEST_JAPANESE_QUOTE if line[:1] == "「" else _SHORTEST_LINE):
            is_gone = (
                len(line) >= _SHORTEST_LINE and not (times[line] > 2 and line[-1].isalpha())
                if line in seen
                else len(seen) < _MOST_SEARCHES and _is_pulled(line, whole)
            ) and _is_prose(line)
            seen.add(line)
        else:
            is_gone = is_gone and not line and not kept[-1]
        if not is_gone:
            kept.append(line)
    return "\n".join(kept).rstrip("\n")


def _is_pulled(line: str, text: str) -> bool:
    """Whether a longer line of the text has this one, but for its quotation marks and capital."""
    if len(line) > _LONGEST_PULL_QUOTE:
        return False
    core = line.strip(_EDGES)[1:]
    # Nearly every line is said once, which a few words of it show at less cost.
    if text.find(probe := core[_PROBE : 3 * _PROBE]) == text.rfind(probe):
        return False
    first = text.find(core)
    if (second := text.find(core, first + 1)) < 0 or 2 * len(core) < len(line):
        return False
    # A summary may have a plain sentence of the story, which then belongs where it stands.
    if line.endswith((".", "。")) and text.count("\n", 0, first) < 2:
        return False
    return any(_has_more(text, at, at + len(core)) for at in (first, second))


def _is_prose(text: str) -> bool:
    return len(set(text)) >= 10 and not _CODE_OR_LIST.search(text)


def _has_more(text: str, start: int, end: int) -> bool:
    """Whether the line around a span has other words."""
    before = text[max(0, start - 8) : start - 1].rpartition("\n")[2] if start else ""
    return bool((before + text[end : end + 8].partition("\n")[0]).strip(_EDGES))


def _once(line: str) -> str:
    """The line with its sentences said once, if most of it is the same ones over and over."""
    middle = len(line) // 2
    probe = line[middle : middle + _PROBE]
    if (earlier := line.rfind(probe, 0, middle + _PROBE - 1)) < 0:
        return line
    period = middle - earlier
    unit, text = line[earlier:middle], line + " "
    start, end = earlier, middle
    while start and text[start - 1] == text[start - 1 + period]:
        start -= 1
    while end < len(text) and text[end] == text[end - period]:
        end += 1
    times = (end - start) // period
    is_run = times >= (2 if period >= _SHORTEST_RUN else 4) and 3 * (end - start) > 2 * len(line)
    if not is_run or not _is_prose(unit.strip("-・ ;:：")):
        return line
    return (line[:start] + text[start + (times - 1) * period :]).rstrip()


RULE = Rule(
    "repeat",
    without_repeats,
    on="article",
    sieve=partial(may_echo, least_bytes=_SHORTEST_LINE),
)
