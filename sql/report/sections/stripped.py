"""What cleaning took out of some articles, shown in place."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.facts.stripped_examples import stripped_examples
from newsmill.sql.report.page import Block, Code, Excerpt, Note, Paragraph, Struck
from newsmill.sql.report.sections.languages import main_languages

_KINDS = {
    "boilerplate": "furniture learnt from its site",
    "repetition": "repetition, and furniture known by its form",
    "markup": "markup",
}
_LINE = re.compile(r"[^\n]+|\n")
# Characters count singly in scripts without spaces.
_TOKEN = re.compile(r"<[^<>]*>|[^\W\u3000-\U0010ffff]+|.", re.DOTALL)
# Aligning two texts takes quadratic time.
_MOST_TOKENS = 1_000
_CONTEXT = 120
_MOST_STRUCK = 700


def stripped(corpus: Corpus) -> Iterator[Block]:
    if rows := stripped_examples(corpus.tallies, main_languages(corpus)):
        yield Paragraph("Random articles before a step of cleaning, with what it took struck out.")
        for lang, kind, doc_id, before, after in rows:
            label = f"{lang} · {_KINDS.get(kind, kind)} · {doc_id}"
            yield Excerpt(label, list(map(_abridged, with_struck(before, after))), lang)
        yield Note(["The view ", Code("stripped"), " has every passage that an article lost."])


def with_struck(before: str, after: str) -> list[str]:
    r"""`before` in parts, of which those that `after` lacks are `Struck`.

    >>> parts = with_struck("Pier\nAd\nIt opens (Photo: A) now.", "Pier\nIt opens now.")
    >>> [f"[{part}]" if isinstance(part, Struck) else part for part in parts]
    ['Pier\n', '[Ad\n]', 'It opens', '[ (Photo: A)]', ' now.']
    """
    parts: list[str] = []
    for part in _aligned(before, after, (_LINE, _TOKEN)):
        if parts and type(parts[-1]) is type(part):
            part = type(part)(parts.pop() + part)
        parts.append(part)
    return parts


def _aligned(before: str, after: str, units: Sequence[re.Pattern[str]]) -> Iterator[str]:
    """Align by the first of the `units`, and what differs there by the next."""
    old, new = (units[0].findall(text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_TOKENS:
        old, new = ([*each[:_MOST_TOKENS], "".join(each[_MOST_TOKENS:])] for each in (old, new))
    for kind, *ends in SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes():
        gone, come = "".join(old[ends[0] : ends[1]]), "".join(new[ends[2] : ends[3]])
        if kind == "replace" and units[1:]:
            yield from _aligned(gone, come, units[1:])
        elif gone:
            yield gone if kind == "equal" else Struck(gone)


def _abridged(part: str) -> str:
    half = _MOST_STRUCK // 2 if isinstance(part, Struck) else _CONTEXT
    gap = f"⟨{len(part) - 2 * half:,} characters⟩"
    return type(part)(f"{part[:half]} {gap} {part[-half:]}") if len(part) > 3 * half else part
