import unicodedata
from itertools import accumulate

import pytest

from newsmill.transforms.tools.inspection.compare import compare
from newsmill.transforms.tools.inspection.formats.baselines import baselines
from newsmill.transforms.tools.inspection.texts.parallel import read_parallel
from newsmill.transforms.tools.inspection.words import straddling
from others_tokenizers import BERT, GPT_2, XLM_R, from_hub, llama
from support import SHARED

pytestmark = pytest.mark.slow


@pytest.fixture
def gold():
    if not (SHARED / "gold").is_dir():
        pytest.skip("the gold files are not in ../shared/data/gold")
    return SHARED / "gold"


def test_the_baselines_figures_are_those_counted_by_eye():
    samples = {"en": ["a café, 2026"], "ja": ["猫が 好き"]}
    rows = compare(baselines(), samples, {"en": ["the cat"], "ja": ["猫"]})
    assert [row.tokens for row in rows] == [13, 12, 4, 13, 5, 3]
    assert [row.cut_share for row in rows] == [2 / 13, 0, 0, 12 / 13, 0, 0]
    assert [row.straddle_share for row in rows] == [None] * 3 + [0] * 3
    assert [row.digits_per_token for row in rows] == [1, 1, 4, None, None, None]
    assert [row.cost_vs_english for row in rows] == [1, 1, 1, 3 / 7, 1 / 7, 1 / 2]
    assert {row.round_trip_share for row in rows} == {1}
    characters, words = rows[1:3]
    # " a" and " café" each gain one token of their 7.
    assert (characters.space_change, characters.capital_change) == (2 / 7, 2 / 7)
    assert (words.space_change, words.capital_change, words.typo_change) == (1, 1, 1)


def test_each_algorithm_shows_its_known_traits():
    named = {"llama": llama(), **{name: from_hub(name) for name in (GPT_2, XLM_R, BERT)}}
    rows = compare(named, {"en": ["the market opens"], "ja": ["国境の長いトンネル", "𠮷"]}, {})
    assert [row.number_split for row in rows[:2]] == ["123|456|7", "123|45|67"]
    assert [row.space_change for row in rows[:4]] == [1, 1, 0, 0]
    assert [row.cut_share > 0 for row in rows[4:]] == [True, True, False, False]
    assert [row.unknown_share > 0 for row in rows[4:]] == [False, False, True, True]
    assert [row.round_trip_share for row in rows[4:]] == [1, 1, 0.5, 0]


def test_llama_has_its_reference_length_on_ntrex(gold):
    parallel = read_parallel([str(gold / "ntrex")])
    rows = compare({"llama": llama()}, {}, {lang: parallel[lang] for lang in ("en", "ja")})
    assert [row.chars_per_token for row in rows] == pytest.approx([4.742, 1.405], abs=0.002)


def test_llama_has_its_reference_share_of_straddling_tokens_on_gsd(gold):
    flags = []
    for sentence in (gold / "ud" / "ja_gsd-ud-test.conllu").read_text().strip().split("\n\n"):
        forms = [line.split("\t")[1] for line in sentence.split("\n") if line[0] != "#"]
        words = [unicodedata.normalize("NFKC", form).replace(" ", "") for form in forms]
        text = "".join(words)
        flags += straddling(text, llama().tokens(text), [0, *accumulate(map(len, words))])
    assert sum(flags) / len(flags) == pytest.approx(0.046, abs=0.001)
