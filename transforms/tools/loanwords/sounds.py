"""Whether a katakana word is the sound of an English one, going by the consonants."""

import re

_ROWS = {
    "K": "カキクケコ",
    "G": "ガギグゲゴ",
    "S": "サシスセソ",
    "Z": "ザジズゼゾヂヅ",
    "T": "タテト",
    "C": "チツ",
    "D": "ダデド",
    "N": "ナニヌネノン",
    "H": "ハヒフヘホ",
    "B": "バビブベボヴ",
    "P": "パピプペポ",
    "M": "マミムメモ",
    "R": "ラリルレロ",
}
_CONSONANT_OF = {kana: consonant for consonant, row in _ROWS.items() for kana in row}

# English spellings, the more particular first, and the consonants that Japanese hears in them.
_HEARD_AS = {
    "t?ch": "[CKSH]",
    "s?sh|ss?ch|sc(?=[eiy])": "(?:SK?|C)",
    "ph": "(?:H|PH)",
    "th": "(?:[SZTC]|TH)",
    "gh": "[GH]?",
    "ck|cq": "K",
    "ts": "(?:C|TS)",
    "ds|dg|dj": "(?:Z|C|D[SZG])",
    "ng": "N[GZ]?",
    "t(?=i[aeo])": "[STCZ]",
    r"\b[kgp](?=[ns])|g(?=[nm])|(?<=m)[bn]\b|(?<=s)t(?=le|en|m)|(?<=i)p(?=t\b)": "[KGPBNT]?",
    "r+(?![aiouy])|l(?=[kmfd])": "R?",
    "[lr]": "R",
    "x(?:c(?=[eiy]))?": "(?:[KG][SZ]|Z)",
    "c(?=[eiy])": "[SCZ]",
    "[ckq]": "K",
    "g": "[GZ]",
    "j": "[ZH]?",
    "[sz]": "[SZC]",
    "t": "[TC]",
    "d": "[DZT]",
    "m": "[MN]",
    "n": "N",
    "[bv]": "B",
    "f": "H",
    "h": "H?",
    "p": "P",
}
_SPELLING = re.compile("|".join(f"({spelling})" for spelling in _HEARD_AS))
_HEARD = list(_HEARD_AS.values())


def consonants(katakana: str) -> str:
    return "".join([_CONSONANT_OF.get(kana, "") for kana in katakana])


def _heard(english: str) -> list[str]:
    sounds = []
    for found in _SPELLING.finditer(english := english.lower()):
        sound = _HEARD[(found.lastindex or 1) - 1]
        doubled = english[found.start() - 1 : found.start()] == found[0][0]
        sounds.append(f"(?:{sound})?" if doubled else sound)
    return sounds


def sounds_like(katakana: str, english: str) -> bool:
    """
    >>> [sounds_like("ライト", word) for word in ("light", "right", "lamp")]
    [True, True, False]
    """
    return re.fullmatch("".join(_heard(english)), consonants(katakana)) is not None


def could_abbreviate(katakana: str, english: str) -> bool:
    """
    >>> could_abbreviate("スマホ", "smartphone"), could_abbreviate("スマホ", "mobile phone")
    (True, False)
    """
    first, *rest = _heard(english) or [""]
    pattern = first + "".join(f"(?:{sound})?" for sound in rest)
    return re.fullmatch(pattern, consonants(katakana)) is not None
