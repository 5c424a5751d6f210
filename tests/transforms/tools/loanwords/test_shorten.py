from functools import cache

import pytest
import tiktoken
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tiktoken.load import load_tiktoken_bpe

from newsmill.transforms.tools.inspection.formats.rank_file import LLAMA_3_PATTERN
from newsmill.transforms.tools.loanwords.dictionary import KATAKANA, MARKERS, Dictionary, Entry
from newsmill.transforms.tools.loanwords.matches import Matcher
from newsmill.transforms.tools.loanwords.shorten import Shortener
from newsmill.transforms.tools.loanwords.tsv import with_markers
from others_tokenizers import llama, llama_file

pytestmark = pytest.mark.slow

WORDS = {
    "りんご": "apple",
    "リンゴ": "apple",
    "林檎": "apple",
    "グレープ": "grape",
    "オレンジ": "orange",
    "パーソナル": "personal",
    "コンピュータ": "computer",
    "コンピューター": "computer",
    "マイクロ": "micro",
    "マイコン": "micro computer",
    "データ": "data",
    "ソフトウェア": "software",
}
DICTIONARY = Dictionary(with_markers([Entry(*pair) for pair in WORDS.items()])[0])
SCRAPS = [
    *WORDS,
    *(f" {english}" for english in WORDS.values()),
    *MARKERS,
    *["<jp3", "_token>", "<", ">", " ", "\n", "と", "の", "。", "ー", "・", "a", "\0", "\ud83d"],
]
TEXTS = st.lists(st.sampled_from(SCRAPS) | st.characters(), max_size=14).map("".join)


class WithMarkers:
    """Llama 3 with the markers, without the seconds that writing a tokenizer.json takes."""

    def __init__(self):
        self._encoding = tiktoken.Encoding(
            "test",
            pat_str=LLAMA_3_PATTERN,
            mergeable_ranks=load_tiktoken_bpe(llama_file()),
            special_tokens={marker: 128256 + index for index, marker in enumerate(MARKERS)},
        )
        self.decode = self._encoding.decode

    def encode(self, text):
        return self._encoding.encode(text, allowed_special="all")


extended = cache(WithMarkers)


def apply(text):
    return Shortener(DICTIONARY, extended()).shorten(text).text


@given(TEXTS)
@example("グレープ<jp3_token><jp3_token> grape<jp3_token>")
@example(" microコンピュータとマイクロコンピュータとマイコン")
@settings(max_examples=1500)
def test_every_string_is_restored_and_none_grows(text):
    short = apply(text)
    assert DICTIONARY.restore(short) == text
    if not any(marker in text for marker in MARKERS) and "\ud83d" not in text:
        assert len(extended().encode(short)) <= len(llama().encode(text))


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("パーソナルコンピュータ", " personal computer<jp3_token>"),
        ("パーソナルコンピューター", " personal computer<jp2_token>"),
        ("りんごと林檎", " apple<jp1_token>と apple<jp2_token>"),
        ("an appleとグレープ", "an appleと grape<jp3_token>"),
        ("my personalコンピュータ", "my personalコンピュータ"),
        ("データ", "データ"),
        ("a grape<jp3_token>", "a grape<jp3_token><jp3_token>"),
    ],
)
def test_what_is_written(text, short):
    assert apply(text) == short


def test_a_run_that_reads_as_another_word_takes_a_marker_for_each():
    def spell(*words):
        return DICTIONARY.spell("", [DICTIONARY.entries[word] for word in words])

    assert spell("マイコン") == " micro computer<jp3_token>"
    assert spell("マイクロ", "コンピュータ") == " micro<jp3_token> computer<jp3_token>"


def test_a_marker_that_a_model_wrote_after_another_word_stays():
    assert DICTIONARY.restore(" pear<jp3_token> grape<jp3_token>") == f" pear{KATAKANA}グレープ"


@pytest.mark.parametrize(
    ("text", "words", "found"),
    [
        ("ブロードバンドルーター", ["バンドル"], []),
        ("ブロードバンドルーター", ["バンドル", "ルーター"], ["ルーター"]),
        ("アルミカンとミカン", ["ミカン"], ["ミカン"]),
        ("インターナショナル", ["ナショナル"], []),
        ("ハイライト", ["ライト"], []),
        ("コンピューター", ["コンピュータ"], []),
        ("カート\u3099", ["カート"], []),
        ("スマートフォン", ["スマート", "スマートフォン"], ["スマートフォン"]),
        ("ゾネビアスマートフォンラウンジ", ["スマートフォン"], ["スマートフォン"]),
    ],
)
def test_words_are_found_only_between_boundaries(text, words, found):
    for order in (words, words[::-1]):
        assert [text[start:end] for start, end in Matcher(order).spans(text)] == found


def test_an_entry_without_english_keeps_its_word_whole():
    entries = [Entry("グレープ", "grape", KATAKANA), Entry("グレープソーダ")]
    shorten = Shortener(Dictionary(entries[:1]), extended()).shorten
    assert shorten("グレープソーダ").replaced
    assert not Shortener(Dictionary(entries), extended()).shorten("グレープソーダ").replaced
