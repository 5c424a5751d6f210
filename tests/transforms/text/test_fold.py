import sys
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.text.fold import fold
from newsmill.transforms.text.normal_form import normalized

TRICKY = st.sampled_from([*"Aẞİς \n\t\xa0…Ａｶﾞかé　①¨<\u0338\u0301\u0316\u0f73\u3099"])
RUNS = st.builds(lambda unit, n: unit * n, st.text(TRICKY, max_size=3), st.sampled_from([1, 200]))
TEXTS = st.lists(RUNS | st.text(max_size=5), max_size=5).map("".join)


def plainly_folded(text):
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.replace(" ", "").replace("\n", "").replace("\t", "")


@given(TEXTS)
def test_the_shortcuts_change_no_result(text):
    assert fold(text) == plainly_folded(text)
    assert normalized("NFC", text) == unicodedata.normalize("NFC", text)


def test_every_character_folds_as_unicode_says():
    for start in range(0, min(sys.maxunicode, 0x20000), 16):
        text = "".join(map(chr, range(start, start + 16)))
        assert fold(text) == plainly_folded(text)
