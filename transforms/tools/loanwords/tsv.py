"""A dictionary as TSV: the user's, and the one that `build` writes."""

import re
from collections.abc import Iterable, Mapping, Sequence

from newsmill.transforms.errors import InputError
from newsmill.transforms.text.languages import has_japanese
from newsmill.transforms.tools.loanwords.dictionary import HIRAGANA, KANJI, KATAKANA, MARKERS, Entry

_HEADER = "japanese\tenglish\tmarker\tseen"
_JAPANESE = re.compile(r"[^\s<>,]+")
_ENGLISH = re.compile(r"(?:[^\s<>]+(?: [^\s<>]+)*)?")
_MARKER_NAMES = {"": ""} | {
    name: marker for marker in MARKERS for name in (marker, marker[1:4], marker[3])
}


def parse_tsv(lines: Iterable[str], name: str) -> list[Entry]:
    """Parse a dictionary's lines. An entry's marker is empty where its line gives none."""
    entries: dict[str, Entry] = {}
    for number, line in enumerate(lines, 1):
        is_header = not entries and "\t" in line and line.isascii()
        if not line.strip() or line.startswith("#") or is_header:
            continue
        entry = _entry(line, f"{name}, line {number}")
        if entries.setdefault(entry.japanese, entry) != entry:
            raise InputError(f"{name}, line {number}: {entry.japanese} stands twice. Keep one.")
    return list(entries.values())


def _entry(line: str, location: str) -> Entry:
    japanese, english, marker, *_ = [*map(str.strip, line.split("\t")), "", ""]
    if not marker and english.endswith(MARKERS):
        english, marker = english[: -len(KATAKANA)].strip(), english[-len(KATAKANA) :]
    if not (_JAPANESE.fullmatch(japanese) and has_japanese(japanese)):
        raise InputError(
            f"{location}: expected one Japanese word, a tab and its English: {line[:60]}"
        )
    if not _ENGLISH.fullmatch(english):
        raise InputError(f"{location}: the English may hold no < or >, and only single spaces.")
    if marker not in _MARKER_NAMES:
        raise InputError(f"{location}: the third column must be one of {', '.join(MARKERS)}.")
    return Entry(japanese, english, _MARKER_NAMES[marker] if english else "")


def as_tsv(entries: Iterable[Entry], seen: Mapping[str, int], comments: Sequence[str]) -> bytes:
    rows = ("\t".join([*entry, str(seen.get(entry.japanese, 0))]) for entry in entries)
    lines = [*(f"# {comment}" for comment in comments), _HEADER, *rows]
    return "".join(line + "\n" for line in lines).encode()


def with_markers(entries: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The entries, each with a marker of its own for its English, and those left without.

    Given markers stay. Then, in order, a word takes that of its script, or else a free one.
    """
    taken: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        if entry.marker and (other := taken.setdefault(entry[1:], entry)) != entry:
            raise InputError(
                f"{other.japanese} and {entry.japanese} are both {entry.english}{entry.marker}, "
                "which could not be restored. Give one of them another marker."
            )
    for choices in ([], [KATAKANA, KANJI, HIRAGANA]):
        placed = {entry.japanese for entry in taken.values()}
        for entry in entries:
            if entry.english and entry.japanese not in placed:
                wanted = ((entry.english, each) for each in choices or [_script(entry.japanese)])
                if key := next((key for key in wanted if key not in taken), None):
                    taken[key] = entry._replace(marker=key[1])
    marked = {entry.japanese: entry for entry in taken.values()}
    left = [entry for entry in entries if entry.english and entry.japanese not in marked]
    return [marked.get(each.japanese, each) for each in entries if each not in left], left


def _script(word: str) -> str:
    if re.search("[々\u3400-\u9fff]", word):
        return KANJI
    return KATAKANA if re.search("[ァ-ヺｦ-ﾝ]", word) else HIRAGANA
