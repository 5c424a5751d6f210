"""Notices that stand between the reader and an article: consent, robots, JavaScript, payment."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from newsmill.transforms.text.rules.notice_wordings import KEYWORDS, NOTICES, PLEAS, SUBJECTS
from newsmill.transforms.text.rules.rule import Rule
from newsmill.transforms.text.rules.wording import QUOTATION_MARK, any_of, sentence_ends

_READER = re.compile(
    r"\b(?:[Yy]our?|[Pp]lease|(?<= )Sie|Ihre?[mnrs]?|Ihnen|[Dd]eine?|[Bb]itte|[Vv]ous|[Vv]otre"
    r"|[Vv]os|\w{3,12}ez)\b|ください|いただ|お客様"
)
_WE = re.compile(
    r"\b(?:[Ww]e|[Oo]ur|[Ww]ir|[Uu]nser\w{0,2}|[Nn]ous|[Nn]os|[Nn]otre)\b|当社|当サイト"
)
_EDGES = " *※([（【"
_LONGEST_BUTTON_BYTES = 36
_LONGEST_SENTENCE = 600
_LONGEST_WALL = 3000


class _Sentence(NamedTuple):
    text: str  # with the space after it
    # On a notice's subject, and in a page's voice: it says "we" or "you", or is a button.
    is_the_pages: bool = False
    is_button: bool = False
    fits_a_wall: bool = False


def without_wall(text: str, _title: str) -> str:
    r"""Empty a field that has only a notice, more sentences of its kind, and buttons.

    >>> without_wall("Hello\nWe use cookies. Details are in the privacy policy.\nOK", "")
    ''
    >>> without_wall("We use cookies.\nThe court banned tracking cookies.", "")[-8:]
    'cookies.'
    """
    if len(text) > _LONGEST_WALL:
        return text
    sentences: list[str] = []
    for line in filter(None, text.split("\n")):
        if not is_of_a_wall(line):
            return text
        sentences += _split(line)
    is_wall = any(_is_notice(each) or _says(each, PLEAS) for each in sentences)
    return "" if is_wall else text


def without_notices(line: str) -> str:
    """Remove a notice, with the sentences around it that tell the reader more of the same.

    >>> without_notices("The court banned cookies. We use cookies. You can opt out in settings.")
    'The court banned cookies.'
    """
    text, kept = line.rstrip("\n"), ""
    if not any(map(_is_notice, _split(text))):
        return line
    for is_the_pages, group in groupby(_judged(text), lambda each: each.is_the_pages):
        run = [each.text for each in group]
        if not (is_the_pages and any(map(_is_notice, run))):
            kept += "".join(run)
    return line if kept == text else kept and kept.rstrip() + line[len(text) :]


def is_of_a_wall(line: str) -> bool:
    """Whether a line opens in a page's voice, as no story does, and keeps to the subject."""
    has_opened = False
    for sentence in _judged(line):
        has_opened |= sentence.is_the_pages
        if not (sentence.fits_a_wall if has_opened else sentence.is_button):
            return False
    return True


def _split(line: str) -> list[str]:
    return [line[start:end] for start, end in pairwise([0, *sentence_ends(line)])]


def _judged(line: str) -> Iterator[_Sentence]:
    marks = 0
    for text in _split(line):
        bare = text.strip(_EDGES)
        is_quoted = marks % 2 == 1 or QUOTATION_MARK.match(bare)
        marks += len(QUOTATION_MARK.findall(text))
        if is_quoted or len(bare) > _LONGEST_SENTENCE:
            yield _Sentence(text)
            continue
        has_full_stop = bare.endswith((".", "。")) and not bare.endswith("...")
        is_button = len(bare.encode()) <= _LONGEST_BUTTON_BYTES and not has_full_stop
        on_subject, to_reader = any_of(SUBJECTS).search(bare), _READER.search(bare)
        is_the_pages = _is_notice(text) or bool(
            on_subject and (to_reader or is_button or _WE.search(bare) or _says(text, PLEAS))
        )
        fits = is_the_pages or is_button or bool(on_subject or to_reader)
        yield _Sentence(text, is_the_pages, is_button, fits)


def _is_notice(sentence: str) -> bool:
    return _says(sentence, NOTICES)


def _says(sentence: str, wordings: tuple[str, ...]) -> bool:
    if len(sentence) > _LONGEST_SENTENCE or not any(map(sentence.__contains__, KEYWORDS)):
        return False
    found = any_of(wordings).match(bare := sentence.strip(_EDGES))
    # A notice quotes nothing but the label of a button, which follows "By clicking".
    return bool(found and (bare[:3] == "By " or not QUOTATION_MARK.search(found[0])))


WALL = Rule("wall", without_wall, on="body", keywords=KEYWORDS)
NOTICE = Rule("notice", without_notices, on="line", keywords=KEYWORDS)
