"""The words in EDICT or EDICT2, and the one English word for each, where there is one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from newsmill.transforms.text.languages import has_japanese
from newsmill.transforms.tools.loanwords.sounds import could_abbreviate, sounds_like

CREDIT = (
    "Made from EDICT, which is the property of the Electronic Dictionary Research and Development "
    "Group, and is used under the Group's General Dictionary Licence Statement."
)

_LINE = re.compile(r"([^\s/]+) (?:\[([^\]]+)\] )?/(.*?)(?:/\(P\))?(?:/EntL\w+)?/\s*")
_KATAKANA_WORD = re.compile("[ァ-ヺ][ァ-ヺー]+")
_HIRAGANA_WORD = re.compile("[ぁ-ゖー]+")
_NOTE = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\{[^{}]*\}")
_NEW_SENSE = re.compile(r"/(?=(?:\([^()]*\) )*\(\d+\) )")
_DISUSED = re.compile(r"\((?:arch|obs|obsc|rare)\)")
_NOUN = re.compile(r"\(n(?:,adj-no|,vs|,v[ti])*\) ")
# Borrowed with another meaning, or slang or a game's term beside the everyday meaning.
_NO_EQUIVALENT = re.compile(r"\((?:eng:|wasei|(?:m-|net-)?sl\)|mahj\)|shogi\)|sumo\))")
_ENGLISH = re.compile(r"[A-Za-z]+(?:[ '-][A-Za-z]+){0,3}")
# A verb is borrowed bare and glossed as a noun: インストール is "installation".
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ation|ion|ing|ment|s)$")
_SHORTEST_ABBREVIATION = 3


def is_edict_line(line: str) -> bool:
    return "\t" not in line and _LINE.fullmatch(line) is not None


class Edict:
    def __init__(self, lines: Iterable[str], katakana_only: bool = False) -> None:
        wanted = _KATAKANA_WORD.fullmatch if katakana_only else _is_distinct
        self.words: dict[str, list[str]] = defaultdict(list)
        for found in filter(None, map(_LINE.fullmatch, lines)):
            written, read = (_NOTE.sub("", each or "").split(";") for each in found.group(1, 2))
            for word in [*written, *filter(_KATAKANA_WORD.fullmatch, read)]:
                if wanted(word) and found[3] not in self.words[word]:
                    self.words[word].append(found[3])

    def english(self, word: str) -> str:
        """A word's English, or "" for a homophone (ライト) or a false friend (マンション)."""
        entries = [senses for entry in self.words[word] if (senses := _senses(entry))]
        is_katakana = _KATAKANA_WORD.fullmatch(word)
        if is_katakana and (source := _only_source(word, entries)):
            return source
        if len(entries) != 1 or len(entries[0]) != 1:
            return ""
        sense = entries[0][0]
        abbreviated = _abbreviated(word, sense) if is_katakana else ""
        return abbreviated or _translation(sense)


def _is_distinct(word: str) -> bool:
    """Whether a word is safe to match. One character, or hiragana, is too often something else."""
    return len(word) > 1 and has_japanese(word) and not _HIRAGANA_WORD.fullmatch(word)


def _senses(entry: str) -> list[str]:
    return [sense for sense in _NEW_SENSE.split(entry) if not _DISUSED.search(sense)]


def _glosses(sense: str) -> list[str]:
    return [" ".join(gloss.split()) for gloss in _NOTE.sub("", sense).split("/")]


def _only_source(word: str, entries: list[list[str]]) -> str:
    """The one gloss that sounds like the word, if the main sense of each entry has it."""
    senses = [[*filter(_ENGLISH.fullmatch, _glosses(each))] for entry in entries for each in entry]
    sources = _alike(word, senses, str) or _alike(word, senses, _bare)
    if len(stems := {_stem(source) for source in sources}) != 1:
        return ""
    stem = stems.pop()
    mains = ([*map(_letters, _glosses(entry[0]))] for entry in entries)
    return sources[0] if all(any(stem in gloss for gloss in main) for main in mains) else ""


def _alike(word: str, senses: list[list[str]], form: Callable[[str], str]) -> list[str]:
    """The first gloss of each sense that sounds like `word`.

    The others are its spellings, as colour is of color.
    """
    firsts = (next((g for g in sense if sounds_like(word, form(g))), "") for sense in senses)
    return list(filter(None, firsts))


def _bare(english: str) -> str:
    return _ENDING.sub("", english)


def _letters(english: str) -> str:
    return re.sub("[^a-z]", "", english.lower())


def _stem(english: str) -> str:
    return _letters(_bare(english)).removesuffix("e")


def _abbreviated(word: str, sense: str) -> str:
    if "(abbr)" not in sense or len(word) < _SHORTEST_ABBREVIATION:
        return ""
    glosses = filter(_ENGLISH.fullmatch, _glosses(sense))
    return next((gloss for gloss in glosses if could_abbreviate(word, gloss)), "")


def _translation(sense: str) -> str:
    """A noun's gloss, which may have one synonym. More mean that English has no one word for it."""
    gloss, *others = _glosses(sense)
    plain = _NOUN.match(sense) and len(others) <= 1 and not _NO_EQUIVALENT.search(sense)
    return gloss if plain and _ENGLISH.fullmatch(gloss) else ""
