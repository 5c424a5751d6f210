"""What stands around a candidate, which often tells a value from a number that looks like one."""

import re

Span = tuple[int, int]

# A comma between digits is a decimal one, unless the next phone number of a list follows.
_NEXT = (
    r"0[0-9]{1,4}[/\-(][0-9]{3}|0[0-9]{2,4} [0-9]{3}|0[0-9](?:[ .][0-9]{2}){4}"
    r"|(?:[0-9]{3}[.\-]){2}[0-9]{4}"
)
# Not inside a word, a longer number or a code. Kana and kanji may touch a value.
STARTS = (
    r"(?<![0-9A-Za-zÀ-ÿ_#$€£¥%=&@])(?<![0-9A-Z]-)"
    rf"(?:(?<![0-9][.,:])|(?<=[0-9]{{2}},)(?={_NEXT}))"
)
# A capital after groups of digits opens a word: Japanese has no spaces, and pages lose theirs.
ENDS = rf"(?:(?![0-9A-Za-zÀ-ÿ_@]|[.,:\-][0-9])|(?<![0-9]{{9}})(?=[A-Z][A-Za-z])|(?=,(?:{_NEXT})))"

_UNIT = re.compile(
    r" ?(?:[%€$£¥](?![0-9])|[円元人個件株倍]|ドル|ユーロ|"
    r"(?:de |d['’]|us-)?(?:euros?|eur|dollars?|usd|chf|gbp"
    r"|pounds|pfund|franken|francs|yens?|yuans?|won|rubel|ro?ubles|rupees|rupien|roupies|kronen|pesos"
    r"|km|kg|mio|mrd|bytes|tonnen|tonnes|menschen|einwohner"
    r"|personen|personnes|habitants|people)\b)",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"\+? ?[0-9]{1,3}(?:[ .]?[0-9]{3})+")
_CURRENCY = re.compile(r"(?:[€$£¥]|\b(?:EUR|USD|CHF|GBP)) ?\Z")


def before(text: str, start: int, reach: int = 40) -> str:
    return text[max(0, start - reach) : start]


def is_amount(text: str, start: int, end: int) -> bool:
    """Whether a number is written as figures are, and has a currency or a unit beside it.

    >>> is_amount("3.125.250.100 Euro", 0, 13), is_amount("8.8.8.8 Europe", 0, 7)
    (True, False)
    """
    has_unit = _UNIT.match(text, end) or _CURRENCY.search(before(text, start, 5))
    return bool(has_unit and _FIGURE.fullmatch(text, start, end))
