import pytest

from newsmill.transforms.tools.inspection.inspect import inspect
from newsmill.transforms.tools.inspection.load import load_tokenizer
from newsmill.transforms.tools.inspection.suspects import find_suspects
from others_tokenizers import BERT, GPT_2, XLM_R, from_hub, llama

pytestmark = pytest.mark.slow


def flagged(inspection, flag):
    return [row.token.text for row in inspection.rows if flag in row.flags]


def test_llama_cuts_the_so_of_personal():
    found = inspect(llama(), "パーソナル")
    assert [row.token.id for row in found.rows] == [80805, 38248, 121, 115307]
    assert [(row.token.start, row.token.end) for row in found.rows] == [
        (0, 1),
        (1, 3),
        (2, 3),
        (3, 5),
    ]
    assert flagged(found, "cuts_character") == ["ー\\xe3\\x82", "\\xbd"]
    assert found.rows[0].token.piece == "ãĥĳ"
    assert found.round_trip


def test_a_token_that_ends_inside_the_next_words_first_character_straddles():
    assert flagged(inspect(from_hub(GPT_2), "国境の長い"), "straddles_word") == ["の\\xe9"]


def test_whole_words_in_one_token_do_not_straddle():
    found = inspect(llama(), "買いました")
    assert "ました" in [row.token.text for row in found.rows]
    assert flagged(found, "straddles_word") == []


def test_byte_fallbacks_share_their_characters_span(corpus):
    found = inspect(load_tokenizer(str(corpus)), "a𠮷b")
    fallen = [row.token for row in found.rows if "byte_fallback" in row.flags]
    assert b"".join(token.data for token in fallen) == "𠮷".encode()
    assert {(token.start, token.end) for token in fallen} == {(1, 2)}
    assert found.round_trip


@pytest.mark.parametrize("name", [XLM_R, BERT])
def test_an_unknown_character_is_lost(name):
    found = inspect(from_hub(name), "𠮷")
    assert len(flagged(found, "unknown")) == 1
    assert not found.round_trip


def test_wordpiece_shows_its_prefix_only_in_the_piece():
    last = inspect(from_hub(BERT), "tokenizers").rows[-1].token
    assert last.piece == "##" + last.text


def test_a_character_that_the_tokenizer_drops_is_still_flagged():
    found = inspect(from_hub(BERT), "news \u200b mill")
    assert flagged(found, "invisible") == ["mill"]


@pytest.mark.parametrize(
    ("text", "offset", "flag"),
    [
        ("a\u00a0b", 1, "invisible"),
        ("\ufeffa", 0, "invisible"),
        ("葛\U000e0100", 1, "invisible"),
        ("p\u0430ypal", 1, "look_alike"),
        ("Ａ", 0, "look_alike"),
        ("ｶ", 0, "look_alike"),
        ("⽇本", 0, "look_alike"),
        ("カ\u3099", 1, "look_alike"),
        ("ブ口グ", 1, "look_alike"),
        ("人エ知能", 1, "look_alike"),
        ("サ一バー", 1, "look_alike"),
        ("サーバ－の", 3, "look_alike"),
    ],
)
def test_suspects(text, offset, flag):
    assert [each[:2] for each in find_suspects(text)] == [(offset, flag)]


@pytest.mark.parametrize(
    "text",
    ["入力データ一覧（速報）！", "数カ月で3カ所", "Москва and Αθήνα", "café\tüber\n", "待って…"],
)
def test_ordinary_writing_has_no_suspect(text):
    assert find_suspects(text) == []
