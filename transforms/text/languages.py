"""The labels of languages, as sources spell them."""

import re
from functools import cache, lru_cache

from newsmill.transforms.text.fold import fold_letters

UNDETERMINED = "und"

_FIRST_WORD = re.compile(r"([^\W\d_]+)(?:[-_ ,;.(].*)?")
_MISTAKEN = {"jp": "ja", "cn": "zh", "iw": "he", "in": "id", "ji": "yi", "jw": "jv"}
# Codes for "none in particular", and how scripts write a missing value.
_NONE = ("un", "xx", "und", "mul", "mis", "zxx", "nan", "nil", "unk")
_NAMED_IN = ("en", "de", "fr", "ja")
_ANY_JAPANESE = re.compile("[\u3041-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uff66-\uff9f]")


@lru_cache(maxsize=1024)
def language(raw: str) -> str:
    """The shortest code for a language's label, which is also safe as a folder name.

    >>> [language(raw) for raw in ("ja-JP", "JA", "jpn", "Japanese", "Deutsch", "", "../x")]
    ['ja', 'ja', 'ja', 'ja', 'de', 'und', 'und']
    """
    label = fold_letters(raw).strip()
    found = _FIRST_WORD.fullmatch(label)
    if not found or found[1] in _NONE:
        return UNDETERMINED
    word = found[1]
    if word.isascii() and len(word) == 2:
        return _MISTAKEN.get(word, word)
    codes = _codes()
    code = (
        codes.get(label) or codes.get(word) or (word if word.isascii() and len(word) == 3 else "")
    )
    return code if code and code not in _NONE else UNDETERMINED


@cache
def _codes() -> dict[str, str]:
    """Language codes by name and by three-letter code, from Unicode's CLDR."""
    from babel import Locale
    from babel.core import get_global

    names = {
        fold_letters(name): code
        for locale in _NAMED_IN
        for code, name in Locale(locale).languages.items()
        if len(name) > 3 or not name.isascii()
    }
    codes = names | dict(get_global("language_aliases"))
    return {name: code.partition("_")[0] for name, code in codes.items()}


def has_japanese(text: str) -> bool:
    return _ANY_JAPANESE.search(text) is not None
