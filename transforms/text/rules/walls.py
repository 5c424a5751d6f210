"""Notices that stand between the reader and an article: consent, robots, JavaScript, payment."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.keywords import having
from newsmill.transforms.base.columns.texts import TEXT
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
# A site says the same on all its pages, and the wordings are slow to try.
_REMEMBERED = 1 << 10


class _Sentence(NamedTuple):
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
    text = line.rstrip("\n")
    sentences = _split(text)
    cued = np.flatnonzero(having(pa.array(sentences, TEXT), KEYWORDS)[0]).tolist()
    if not (notices := [at for at in cued if _is_notice(sentences[at])]):
        return line
    # A line may be a whole article, of which only the notices' neighbours need judging.
    quoted, gone = list(_are_quoted(sentences)), set[int]()

    def is_the_pages(at: int) -> bool:
        return _judged(sentences[at], quoted[at]).is_the_pages

    for notice in notices:
        for side in () if notice in gone else (range(notice, len(quoted)), range(notice, -1, -1)):
            gone.update(takewhile(is_the_pages, side))
    kept = "".join(each for at, each in enumerate(sentences) if at not in gone)
    return line if kept == text else kept and kept.rstrip() + line[len(text) :]


def is_of_a_wall(line: str) -> bool:
    """Whether a line opens in a page's voice, as no story does, and keeps to the subject."""
    has_opened, sentences = False, _split(line)
    for sentence in map(_judged, sentences, _are_quoted(sentences)):
        has_opened |= sentence.is_the_pages
        if not (sentence.fits_a_wall if has_opened else sentence.is_button):
            return False
    return True


def _split(line: str) -> list[str]:
    return [line[start:end] for start, end in pairwise([0, *sentence_ends(line)])]


def _are_quoted(sentences: list[str]) -> Iterator[bool]:
    marks = 0
    for text in sentences:
        yield marks % 2 == 1 or bool(QUOTATION_MARK.match(text.lstrip(_EDGES)))
        marks += len(QUOTATION_MARK.findall(text))


def _judged(text: str, is_quoted: bool) -> _Sentence:
    bare = text.strip(_EDGES)
    if is_quoted or len(bare) > _LONGEST_SENTENCE:
        return _Sentence()
    has_full_stop = bare.endswith((".", "。")) and not bare.endswith("...")
    is_button = len(bare.encode()) <= _LONGEST_BUTTON_BYTES and not has_full_stop
    on_subject, to_reader = _is_on_subject(bare), _READER.search(bare)
    is_the_pages = _is_notice(text) or bool(
        on_subject and (to_reader or is_button or _WE.search(bare) or _says(text, PLEAS))
    )
    fits = is_the_pages or is_button or bool(on_subject or to_reader)
    return _Sentence(is_the_pages, is_button, fits)


@lru_cache(_REMEMBERED)
def _is_on_subject(sentence: str) -> bool:
    return bool(any_of(SUBJECTS).search(sentence))


def _is_notice(sentence: str) -> bool:
    return _says(sentence, NOTICES)


def _says(sentence: str, wordings: tuple[str, ...]) -> bool:
    return len(sentence) <= _LONGEST_SENTENCE and _opens_with(sentence, wordings)


@lru_cache(_REMEMBERED)
def _opens_with(sentence: str, wordings: tuple[str, ...]) -> bool:
    if not any(map(sentence.__contains__, KEYWORDS)):
        return False
    found = any_of(wordings).match(bare := sentence.strip(_EDGES))
    # A notice quotes nothing but the label of a button, which follows "By clicking".
    return bool(found and (bare[:3] == "By " or not QUOTATION_MARK.search(found[0])))


WALL = Rule("wall", without_wall, on="body", keywords=KEYWORDS)
NOTICE = Rule("notice", without_notices, on="line", keywords=KEYWORDS)
