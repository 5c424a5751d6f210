"""Rules that remove the sentences which open with one of some wordings."""

import re
from bisect import bisect_left
from functools import cache
from itertools import product

# What wordings are built from. Each is bounded, so that a line takes linear time.
# Some words within one sentence.
GAP = r"(?:[^.!?\n]|[.!?](?>(?=\w)|(?<=\b[A-Z]\.)|(?<=\b[DJMS][rst]\.))){0,90}?"
# A capitalized word, or a small one that names have.
NAME_PART = r"(?:[A-ZÀ-ÞĀ-Ž][\w.'’&-]{0,30}+|(?:al|da|de|del|di|du|el|la|le|van|von)\b)"
NAME = rf"{NAME_PART}(?: {NAME_PART}){{1,3}}"

QUOTATION_MARK = re.compile('["“”„«»「」]')

# Unlike composition, this errs towards too many ends: a missed one would cost a sentence.
_END = re.compile(
    r"""[.!?…。！？](?:(?<=[。！？])[」』）]?|["”“’»«)\]]{0,2} (?![a-zß-ÿ](?!\w{2}/)))"""
)
_AFTER_ABBREVIATION = re.compile(
    r"(?<=\b[A-Z]\.)|(?<=\b[DJMS][rst]\.)|(?<=\b[ap]\.m\.)|(?<=\b(?:Inc|Ltd|bzw)\.)"
)
_ORNAMENTS = "-–—•*·|>›►▶➤➔→■□◆◇●○★☆※▼_([（【 "
_CLOSING = {"(": ")", "[": "]", "（": "）"}
_MOST_ORNAMENTS = 5
_MOST_ABBREVIATIONS = 4
_LONGEST_SENTENCE = 450


def sentence_ends(line: str) -> list[int]:
    """Where each sentence of a line may end, with the space after it.

    >>> sentence_ends("It is 5. Ask me. 晴れ。雨")
    [9, 17, 20, 21]
    """
    ends = [end.end() for end in _END.finditer(line)]
    return ends if ends[-1:] == [len(line)] else [*ends, len(line)]


def without_sentences(line: str, wordings: tuple[str, ...]) -> str:
    r"""Remove from a line each sentence that opens with one of the wordings, ornaments aside.

    A match may run on into later sentences, which then go too. Quotations stay. In a wording,
    `^` is the start of the line, `$` its end, and `\Z` the end of the article.

    >>> without_sentences('Done. (Click here.) He said "Stop. Click here."', ("Click",))
    'Done. He said "Stop. Click here."'
    """
    wording, length = any_of(wordings), len(line.rstrip("\n"))
    ends = sentence_ends(line[:length])
    kept: list[str] = []
    done = counted = marks = 0
    for start in (0, *ends[:-1]):
        opening = line[start : start + _MOST_ORNAMENTS]
        first = start + len(opening) - len(opening.lstrip(_ORNAMENTS))
        # Only in a slice can `^` match after the ornaments.
        skipped = 0 if start else first
        if start < done or not (found := wording.match(line[skipped:], first - skipped)):
            continue
        marks += len(QUOTATION_MARK.findall(line, counted, start))
        counted, reached = start, min(skipped + found.end(), length)
        end = _passage_end(line, ends, reached, _CLOSING.get(line[start:first].strip()[-1:], ""))
        if marks % 2 == 0 and end - reached <= _LONGEST_SENTENCE:
            kept.append(line[done:start])
            done = end
    if not done:
        return line
    rest = "".join([*kept, line[done:length]]).strip(" ")
    return rest + line[length:] if rest else ""


def _passage_end(line: str, ends: list[int], reached: int, bracket: str) -> int:
    """The end of the sentence that a match has `reached`, or of the brackets around it."""
    at = bisect_left(ends, reached)
    for _ in range(_MOST_ABBREVIATIONS):
        if at + 1 < len(ends) and _AFTER_ABBREVIATION.match(line, ends[at] - 1):
            at += 1
    closed = line.find(bracket, reached - 1, reached + _LONGEST_SENTENCE) + 1 if bracket else 0
    if not closed or bracket in line[closed : ends[at]]:
        return ends[at]
    after = line[closed : closed + 2]
    return closed + len(after) - len(after.lstrip(". "))


@cache
def any_of(wordings: tuple[str, ...]) -> re.Pattern[str]:
    """One pattern for all wordings. It is compiled at first use, to keep importing quick."""
    return re.compile("|".join(wordings), re.MULTILINE)


def keywords(*pieces: str) -> tuple[str, ...]:
    """Each string that is made of one choice from each piece. A bar parts the choices.

    >>> keywords("Foto|Bild", ":| :")
    ('Foto:', 'Foto :', 'Bild:', 'Bild :')
    """
    return tuple(map("".join, product(*(piece.split("|") for piece in pieces))))


def any_case(choices: str) -> str:
    """Choices as they are, in capitals, and with each word capitalized."""
    return f"{choices}|{choices.upper()}|{choices.title()}"
