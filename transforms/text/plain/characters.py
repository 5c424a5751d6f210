"""Rules on single characters: wrong encodings, invisible characters, spacing."""

import re

import ftfy
from ftfy.fixes import fix_c1_controls

from newsmill.transforms.text.normal_form import normalized

_PLAIN = bytes(range(0x20, 0x7F)) + b"\n\t"
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
# ftfy is slow, so it only sees text with the shape of a UTF-8 sequence read byte by byte.
# One pair is enough only for Latin letters: ftfy would make a Hebrew letter of the ×“ in A×“B”.
_MISREAD = re.compile(
    f"[Â-ô]{_CONTINUATION}(?:(?<=[Â-Å].)|(?<=[à-ô].){_CONTINUATION}|[Æ-ß]{_CONTINUATION})"
)

_OTHER_BREAKS = "\r\v\f\u2028\u2029"
_INVISIBLES = "\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_JOINERS = "\u200c-\u200f"
# Joiners and direction marks do work after an emoji, or a letter from Hebrew to Khmer.
_NEEDS_JOINERS = "\u0590-\u1cff\u2190-\u2bff\ufb1d-\ufdff\ufe0f\ufe70-\ufefc\U0001f000-\U0001faff"

_ANY_OF_THESE = re.compile(f"[{_OTHER_BREAKS}{_INVISIBLES}{_JOINERS}]")
_BREAK = re.compile(f"\r\n|[{_OTHER_BREAKS}]")
_INVISIBLE = re.compile(f"\x1b\\[[0-9;]*m|[{_INVISIBLES}]")  # with a terminal's colour codes
_IDLE_JOINER = re.compile(f"(?<![{_NEEDS_JOINERS}])[{_JOINERS}]+")

# Characters that are in NFC wherever they stand, and neither invisible nor unusual spaces.
HARMLESS = (
    "\n -~¡-¬®-˿Α-ωЀ-҂‐-‧‰-⁞₠-₿℀-℥ℬ-⌨⌫-⫛⫝-⯿\u3000-〩〰-ゖ゛-ヿ㈀-鿿\ufe0f！-￮\ufffd🀀-\U0001faff"
)
CUE = (
    f"[^{HARMLESS}]|[Â-ß]{_CONTINUATION}|[à-ô]{_CONTINUATION}(?:{_CONTINUATION}|[Æ-ß])"
    "|  |\n\n\n|[ \u3000]\n|\n[ \u3000]|^[ \n\u3000]|[ \n\u3000]$"
)

_MAY_CHANGE = re.compile(f"[^{HARMLESS}\xa0]")
_SPACES = re.compile("  +")
_BLANK_LINES = re.compile("\n\n\n+")


def mend_characters(text: str) -> str:
    r"""Undo UTF-8 read as Windows-1252, remove what is invisible, and give NFC.

    >>> mend_characters("Un Ã©tÃ© sec\u200b\r\ne\u0301")
    'Un été sec\né'
    """
    # Patterns scan slowly, so they first see only the characters that could be at fault.
    unusual = text.encode(errors="replace").translate(None, _PLAIN).decode()
    if not unusual:
        return text
    if _MISREAD.search(unusual) and _MISREAD.search(text):
        unusual = text = ftfy.fix_encoding(text)
    if not _MAY_CHANGE.search(unusual):
        return text
    if _ANY_OF_THESE.search(unusual):
        text = fix_c1_controls(_BREAK.sub("\n", text))
        text = _IDLE_JOINER.sub("", _INVISIBLE.sub("", text))
    return normalized("NFC", text)


def tidy_spacing(text: str) -> str:
    r"""One space between words, none around lines, and at most one blank line in a row.

    >>> tidy_spacing(" a \xa0b \n\n\n\tc\n")
    'a b\n\nc'
    """
    text = text.replace("\t", " ").replace("\xa0", " ")
    if "  " in text:
        text = _SPACES.sub(" ", text)
    if "\n" in text:
        text = "\n".join([line.strip() for line in text.split("\n")])
        if "\n\n\n" in text:
            text = _BLANK_LINES.sub("\n\n", text)
    return text.strip()
