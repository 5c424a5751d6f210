"""Characters that a reader does not see, or takes for others, and a tokenizer does not."""

import re
import unicodedata
from typing import Literal, NamedTuple

_KATAKANA = "ァ-ヶー"
_KANJI = "々\u4e00-\u9fff"
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
_INVISIBLE_CATEGORIES = {"Cc", "Cf", "Zl", "Zp", "Zs"}

_LATIN_OF = dict(
    zip(
        "аеорсухіјѕАВЕКМНОРСТХІЈЅοινρΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
        "aeopcyxijsABEKMHOPCTXIJSoivpABEZHIKMNOPTYX",
        strict=True,
    )
)
_KATAKANA_OF = dict(zip("力口工二卜夕八才千", "カロエニトタハオチ", strict=True))
_KANJI_OF = {kana: kanji for kanji, kana in _KATAKANA_OF.items()}
_WORD = re.compile(r"[A-Za-zÀ-ɏͰ-ӿ]+")
# A twin from another script is only suspect where the neighbours are of the script it mimics.
_IN_CONTEXT: tuple[tuple[re.Pattern[str], dict[str, str]], ...] = (
    (re.compile(f"(?<![{_KANJI}\\d])[{''.join(_KATAKANA_OF)}](?=[{_KATAKANA}])"), _KATAKANA_OF),
    (re.compile(f"(?<=[{_KANJI}])[{''.join(_KANJI_OF)}](?![月所国年条])(?=[{_KANJI}])"), _KANJI_OF),
    (re.compile(f"(?<=[{_KATAKANA}])[一‐‑‒–—―−─－](?![{_KANJI}\\dつ―—─])"), {}),
    (re.compile(f"(?<=[{_KANJI}])ー(?=[{_KANJI}])"), {"ー": "一"}),
)


class Suspect(NamedTuple):
    offset: int
    flag: Literal["invisible", "look_alike"]
    note: str


def find_suspects(text: str) -> list[Suspect]:
    """
    >>> for suspect in find_suspects("力メラの入力データ\\u200b"):
    ...     print(suspect.offset, suspect.note)
    0 U+529B CJK UNIFIED IDEOGRAPH-529B looks like カ (U+30AB)
    9 U+200B ZERO WIDTH SPACE is invisible
    """
    twins = _twins(text)
    suspects = []
    for offset, character in enumerate(text):
        name = f"{_code(character)} {unicodedata.name(character, '')}".rstrip()
        if is_invisible(character):
            suspects.append(Suspect(offset, "invisible", f"{name} is invisible"))
        elif twin := twins.get(offset) or _usual_form(text, offset):
            note = f"{name} looks like {twin} ({' '.join(map(_code, twin))})"
            suspects.append(Suspect(offset, "look_alike", note))
    return suspects


def is_invisible(character: str) -> bool:
    return character not in " \t\n" and (
        unicodedata.category(character) in _INVISIBLE_CATEGORIES or bool(_BLANK.match(character))
    )


def _code(character: str) -> str:
    return f"U+{ord(character):04X}"


def _twins(text: str) -> dict[int, str]:
    twins = {
        found.start(): table.get(found[0], "ー")
        for pattern, table in _IN_CONTEXT
        for found in pattern.finditer(text)
    }
    for word in _WORD.finditer(text):
        if any(letter.isascii() for letter in word[0]):
            letters = enumerate(word[0], word.start())
            twins |= {offset: _LATIN_OF[each] for offset, each in letters if each in _LATIN_OF}
    return twins


def _usual_form(text: str, offset: int) -> str | None:
    """The usual form of the character at `offset`, if it is a variant, or else None.

    Variants are wide, narrow and radical forms, and letters whose accent stands apart.
    """
    character = text[offset]
    if offset and unicodedata.combining(character):
        joined = unicodedata.normalize("NFC", text[offset - 1 : offset + 1])
        return joined if len(joined) == 1 else None
    usual = unicodedata.normalize("NFKC", character)
    # Wide punctuation is what Japanese is written with.
    return usual if usual != character and usual.isalnum() else None
