"""Text that was decoded in the wrong encoding."""

import re
from contextlib import suppress

from newsmill.transforms.text.rules.rule import Rule

# Windows-1252 as Latin-1, which has a character for every byte.
_AS_LATIN_1 = {
    ord(character): byte
    for byte in range(0x80, 0xA0)
    if (character := bytes([byte]).decode("cp1252", "ignore"))
}
# A kana of Shift_JIS or of EUC-JP, read as either of the two.
_MISREAD_KANA = "[‚\x82][Ÿ\x9f-ñ]|[ƒ\x83][@-~\x80-\x96€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–]|[¤¥][¡-ö]"
# Some decoders drop the bytes that Windows-1252 lacks, and the other half of a character strays.
_UNDEFINED = re.compile("[\x81\x8d\x8f\x90\x9d]")
_STRAY_BYTE = re.compile("[ぁ-鿿][@-~](?![!-;=-~])|[｡-ﾟ]")
_JAPANESE = re.compile("[、。々ぁ-ヿ一-鿿]{4,}")
_KANA = re.compile("[ぁ-ヶ]")

_LOST = "\ufffd"
# With first bytes of Shift_JIS's kanji, and of UTF-8's kana that were read as Shift_JIS.
_GARBLE = f"{_LOST}|{_MISREAD_KANA}|[‚ˆ‰Š‹ŒŽ][^ -~\n]|[縺繧繝]."
_GARBLED = re.compile(_GARBLE)
_LEAST_SIGNS = 4
_LEAST_SHARE_OF_A_LINE = 0.3
_LEAST_SHARE_OF_A_FIELD = 0.25


def with_japanese_mended(raw: str) -> str:
    """Undo Shift_JIS or EUC-JP that was read as Windows-1252 or Latin-1, if no byte was lost.

    >>> with_japanese_mended("‚¨‹x‚Ý‚Å‚·"), with_japanese_mended("‚Über‘s Jahr")
    ('お休みです', '‚Über‘s Jahr')
    """
    lines = raw.split("\n")
    for encoding in ("euc_jp", "cp932"):
        decoded = [_decoded(line, encoding) for line in lines]
        if any(map(_is_japanese, filter(None, decoded))):
            return "\n".join(new or old for new, old in zip(decoded, lines, strict=True))
    return raw


def without_undecodable(text: str) -> str:
    r"""Remove the lines that a wrong decoding has ruined, if they are a good part of the field.

    A few lost accents stay, and so does a sample that a story quotes.

    >>> without_undecodable("Menu\n�V�����①�ɂ͏���d"), without_undecodable("Un �t� tr�s s�v�re")
    ('Menu', 'Un �t� tr�s s�v�re')
    """
    kept = "\n".join(line for line in text.split("\n") if not _is_ruined(line)).strip()
    return kept if len(kept) <= len(text) * (1 - _LEAST_SHARE_OF_A_FIELD) else text


def _decoded(line: str, encoding: str) -> str | None:
    with suppress(UnicodeError):
        text = line.translate(_AS_LATIN_1).encode("latin-1").decode(encoding)
        may_lack_bytes = encoding == "cp932" and not _UNDEFINED.search(line)
        return None if may_lack_bytes and _STRAY_BYTE.search(text) else text
    return None


def _is_japanese(text: str) -> bool:
    return any(_KANA.search(run) and len(set(run)) > 2 for run in _JAPANESE.findall(text))


def _is_ruined(line: str) -> bool:
    signs = _GARBLED.findall(line)
    if len(signs) < _LEAST_SIGNS:
        return False
    return sum(map(len, signs)) >= len(line) * _LEAST_SHARE_OF_A_LINE


MENDING_RULE = Rule("misread_japanese", with_japanese_mended, on="raw", cue=_MISREAD_KANA)
UNDECODABLE_RULE = Rule("undecodable", without_undecodable, on="field", cue=_GARBLE)
