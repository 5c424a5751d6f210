"""Description and content, with what both say said once."""

import re
from typing import NamedTuple

from newsmill.transforms.text.composition.comparison import (
    comparable,
    is_distinctive,
    says,
    without_full_stop,
)
from newsmill.transforms.text.composition.cuts import CUT_MARK, without_cut_mark
from newsmill.transforms.text.composition.sentences import split_sentences

# Each search reads the whole of the other field, so their number is bounded.
_MOST_SEARCHES = 200
_SHORTEST_CUT_SENTENCE = 8
_LONGEST_FURNITURE = 300
_OPENING = 16
_ANY_CUT = re.compile(CUT_MARK)
_SEPARATOR_LINE = re.compile(r"^[-–—/|,]$\n*", re.MULTILINE)


class _Sentence(NamedTuple):
    text: str  # with the spacing after it
    key: str
    is_cut: bool

    @property
    def can_be_searched(self) -> bool:
        return is_distinctive(self.key) or (self.is_cut and len(self.key) >= _SHORTEST_CUT_SENTENCE)


def said_once(description: str, content: str, folded_content: str | None = None) -> list[str]:
    r"""The sections of the body: one field in full, and around it what only the other says.

    >>> said_once("Hey! The pier reo (...)\nHarbour", "The pier reopened on Friday, at long last")
    ['Hey!', 'The pier reopened on Friday, at long last', 'Harbour']
    """
    if content.startswith(without_cut_mark(description)):
        return [content]
    folded_description, folded_content = (
        comparable(description),
        folded_content or comparable(content),
    )
    if says(content, folded_content, description) or _skips_lines(
        description, content, folded_content
    ):
        return [content]
    if says(description, folded_description, content):
        return [description]
    if _is_the_excerpt(description, content):
        before, after = _unsaid(description, content, folded_content)
        sections = [before, content, after]
    else:
        sections = [description, *_unsaid(content, description, folded_description)]
    return [section for section in sections if section]


def _skips_lines(excerpt: str, content: str, folded_content: str) -> bool:
    """Whether an excerpt is the content's start, less some lines such as captions or headings."""
    if "\n" not in content or comparable(excerpt[:_OPENING]) not in folded_content:
        return False
    key, at = without_full_stop(comparable(without_cut_mark(excerpt))), 0
    for line in map(comparable, content.split("\n", _MOST_SEARCHES)[:_MOST_SEARCHES]):
        if key.startswith(line, at):
            at += len(line)
        elif at and len(line) >= len(key) - at and line.startswith(key[at:]):
            return is_distinctive(key)
    return at == len(key) and is_distinctive(key)


def _is_the_excerpt(description: str, content: str) -> bool:
    """Whether the description is the excerpt, and the content the full text.

    The shorter field is the excerpt, unless furniture after a cut may be what makes it longer.
    """
    if abs(len(description) - len(content)) <= _LONGEST_FURNITURE:
        description_is_cut = _ANY_CUT.search(description) is not None
        if description_is_cut != (_ANY_CUT.search(content) is not None):
            return description_is_cut
    return len(description) <= len(content)


def _unsaid(field: str, whole: str, folded_whole: str) -> tuple[str, str]:
    """The text of `field` that `whole` lacks, as two strings.

    The second is what follows an excerpt, such as furniture, and the first is all the rest.
    """
    sentences = _sentences(field)
    said = _find(sentences, whole, folded_whole)
    if not any(said):
        return field, ""
    tail = len(said) - said[::-1].index(True)
    if not (sentences[tail - 1].is_cut or "\n" in sentences[tail - 1].text):
        tail = len(said)
    after = _SEPARATOR_LINE.sub("", _joined(sentences[tail:], said[tail:]))
    return _joined(sentences[:tail], said[:tail]), after.rstrip()


def _sentences(text: str) -> list[_Sentence]:
    found = []
    for sentence in split_sentences(text):
        bare = sentence.rstrip()
        uncut = without_cut_mark(bare)
        found.append(_Sentence(sentence, comparable(uncut), uncut != bare))
    return found


def _find(sentences: list[_Sentence], whole: str, folded: str) -> list[bool]:
    """Which sentences `whole` says. A short one counts as part of a run, or as a line of both."""
    said = [False] * len(sentences)
    searches, position = 0, -1
    for index, sentence in enumerate(sentences):
        if position >= 0 and (position := _continued(folded, position, sentence)) >= 0:
            said[index] = True
        elif sentence.can_be_searched and (searches := searches + 1) <= _MOST_SEARCHES:
            start = folded.find(without_full_stop(sentence.key))
            if start >= 0:
                said[index], position = True, _continued(folded, start, sentence)
                _mark_run_before(sentences, said, index, folded, start)
        elif sentence.is_cut and index and said[index - 1]:
            # The stump of a sentence, for which the excerpt skipped a caption or a heading.
            stump = f"\n{without_cut_mark(sentence.text.rstrip())}"
            said[index] = (searches := searches + 1) <= _MOST_SEARCHES and stump in whole
    if len(sentences) > 1 and any("\n" in sentence.text for sentence in sentences):
        _mark_shared_lines(sentences, said, set(whole.split("\n")))
    return said


def _continued(folded: str, position: int, sentence: _Sentence) -> int:
    """Where the sentence ends if it stands at `position`, or else -1."""
    if not folded.startswith(sentence.key, position):
        return -1
    end = position + len(sentence.key)
    return end + 3 if sentence.is_cut and folded.startswith("...", end) else end


def _mark_run_before(
    sentences: list[_Sentence], said: list[bool], index: int, folded: str, start: int
) -> None:
    while index and not said[index - 1] and folded.endswith(sentences[index - 1].key, 0, start):
        index -= 1
        said[index], start = True, start - len(sentences[index].key)


def _mark_shared_lines(sentences: list[_Sentence], said: list[bool], lines: set[str]) -> None:
    """Mark as said each sentence that is a line of its own and is one of `lines`.

    Only at the edges and beside what is said: amid other text a short line is a heading.
    """
    last = len(sentences) - 1
    for index, sentence in enumerate(sentences):
        starts_line = index == 0 or "\n" in sentences[index - 1].text
        ends_line = index == last or "\n" in sentence.text
        if starts_line and ends_line and (index in (0, last) or said[index - 1]):
            said[index] |= sentence.text.strip() in lines


def _joined(sentences: list[_Sentence], left_out: list[bool]) -> str:
    kept: list[str] = []
    for sentence, is_left_out in zip(sentences, left_out, strict=True):
        if not is_left_out:
            kept.append(sentence.text)
        elif kept and "\n" not in kept[-1]:
            kept[-1] = kept[-1].rstrip() + "\n"
    return "".join(kept).strip()
