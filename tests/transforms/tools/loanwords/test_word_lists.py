import gzip
from functools import cache

import pytest

from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.loanwords.dictionary import HIRAGANA, KANJI, KATAKANA, Entry
from newsmill.transforms.tools.loanwords.sounds import sounds_like
from newsmill.transforms.tools.loanwords.tsv import parse_tsv, with_markers
from newsmill.transforms.tools.loanwords.word_lists import read_word_lists
from others_tokenizers import edict_file


@cache
def edict():
    return read_word_lists([edict_file()]).edict


@pytest.mark.slow
@pytest.mark.parametrize(
    ("word", "english"),
    [
        ("グレープ", "grape"),
        ("サービス", "service"),
        ("コーヒー", "coffee"),
        ("スマホ", "smartphone"),
        ("ユーザー", "user"),
        ("誕生日", "birthday"),
    ],
)
def test_edict_gives_the_source_or_the_translation(word, english):
    assert edict().english(word) == english


@pytest.mark.parametrize(
    "word",
    [
        "ライト",
        "ロック",
        "バス",
        "クラウド",
        "マンション",
        "アルバイト",
        "トランプ",
        "カンニング",
        "マイコン",
        "義理",
    ],
)
def test_homophones_false_friends_and_words_without_an_equivalent_get_no_english(word):
    assert word in edict().words
    assert edict().english(word) == ""


def test_edict2_is_read_too_and_may_be_compressed(tmp_path):
    lines = "バイオリン(P);ヴァイオリン /(n) {music} violin/(P)/EntL1X/\n"
    lines += "望遠鏡 [ぼうえんきょう] /(n) telescope/"
    (tmp_path / "e.gz").write_bytes(gzip.compress(lines.encode("euc_jp")))
    read = read_word_lists([str(tmp_path / "e.gz")]).edict
    assert [read.english(word) for word in read.words] == ["violin", "violin", "telescope"]
    assert len(read_word_lists([str(tmp_path / "e.gz")], katakana_only=True).edict.words) == 2


@pytest.mark.parametrize(
    "pair",
    ["ナイフ knife", "テキスト text", "セッション session", "デザイン design", "ウォーク walk"],
)
def test_spellings_that_hide_their_sound(pair):
    assert sounds_like(*pair.split())


def test_a_tsv_may_have_a_header_comments_and_markers():
    lines = ["ja\ten", "# fruit", "", "りんご\t apple<jp1_token>", "梨\tpear\t3\t12", "ライト"]
    assert parse_tsv(lines, "f") == [
        Entry("りんご", "apple", HIRAGANA),
        Entry("梨", "pear", KATAKANA),
        Entry("ライト"),
    ]


@pytest.mark.parametrize(
    "line",
    ["梨 pear", "梨,pear", "pear\t梨", "梨\t<b>", "梨\tpear\tjp4", "桃\tplum", "梨\ta  pear"],
)
def test_a_bad_line_is_named(line):
    with pytest.raises(InputError, match="f, line 2"):
        parse_tsv(["桃\tpeach", line], "f")


def test_a_marker_goes_by_script_and_then_by_order():
    words = ["サーバー", "サーバ", "鯖", "サーヴァー"]
    marked, left = with_markers([Entry(word, "server") for word in words])
    assert [entry.marker for entry in marked] == [KATAKANA, HIRAGANA, KANJI]
    assert left == [Entry("サーヴァー", "server")]
    with pytest.raises(InputError, match="could not be restored"):
        with_markers([Entry(word, "server", KANJI) for word in words])
