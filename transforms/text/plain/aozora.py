"""Aozora Bunko's notation, in which Japanese plain text carries ruby readings and layout."""

import re
import sys
from itertools import islice

_LEGEND = re.compile(
    r"^-{20,200}\n[【［]テキスト中に現れる記号について[】］]\n(?:.*+\n){1,60}?-{20,200}$",
    re.MULTILINE,
)
_KANJI = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff々〆"
_NOTE = re.compile("(※?)［＃((?:[^［］\n]|［[^［］\n]{0,200}+］){0,400}+)］")
_JIS_CELL = re.compile(r"(?:水準|、)([12])-([0-9]{1,2})-([0-9]{1,2})(?![0-9])")
_CODE_POINT = re.compile(r"U\+([0-9A-F]{4,6})")
_KANA = "[ぁ-ヿ][ぁ-ヿ／＼″ 　]{0,60}+"
_LIKELY_RUBY = re.compile(f"《(?<=[{_KANJI}]《)[ぁ-ゖ]{{1,20}}》")
_RUBY_IN_PROSE = re.compile(f"｜([^｜《》\n]{{1,40}}+)《{_KANA}》|(?<=[{_KANJI}])《{_KANA}》")
_ANY_RUBY = re.compile("｜([^｜《》\n]{1,80}+)《[^《》\n]{1,80}+》|《[^《》\n]{1,80}+》")
_READINGS_THAT_CONVINCE = 3

CUE = "《|［＃"


def without_aozora_notation(text: str) -> str:
    """Remove readings and notes. In other text, 《》 are quotation marks, and stay.

    >>> without_aozora_notation("［＃２字下げ］朝｜市場《いちば》の※［＃第3水準1-85-1］")
    '朝市場の擄'
    >>> without_aozora_notation("速報《まとめ》")
    '速報《まとめ》'
    """
    if "《" not in text and "［＃" not in text:
        return text
    text, legends = _LEGEND.subn("", text)
    # The library's own files spell out any 《 that is not ruby, in a note.
    if legends or "\n青空文庫作成ファイル" in text:
        return _NOTE.sub(_character, _ANY_RUBY.sub(r"\1", text))
    readings = {found[0] for found in islice(_LIKELY_RUBY.finditer(text), 50)}
    if len(readings) >= _READINGS_THAT_CONVINCE or (readings and "［＃" in text):
        return _NOTE.sub(_character, _RUBY_IN_PROSE.sub(r"\1", text))
    return _NOTE.sub(_character, text) if "※［＃" in text or "［＃「" in text else text


def _character(note: re.Match[str]) -> str:
    """The text that replaces a note: nothing, or the character that it names.

    A note after ※ names a character that Shift JIS lacks. Without a code, the ※ stays.
    """
    if not note[1]:
        return ""
    if point := _CODE_POINT.search(note[2]):
        number = int(point[1], 16)
        if number <= sys.maxunicode and chr(number).isprintable():
            return chr(number)
    if cell := _JIS_CELL.search(note[2]):
        plane, row, column = map(int, cell.groups())
        code = b"\x8f" * (plane - 1) + bytes(min(0xA0 + each, 0xFF) for each in (row, column))
        if "\ufffd" not in (character := code.decode("euc_jis_2004", errors="replace")):
            return character
    return "※"
