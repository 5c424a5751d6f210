import json
from base64 import b64encode

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.inspection import hub
from newsmill.transforms.tools.inspection.load import load_tokenizer
from others_tokenizers import BERT, GPT_2, XLM_R, from_hub, llama

pytestmark = pytest.mark.slow

TEXTS = st.text(st.sampled_from("aB 1\n\tパーソ国𠮷é'\u200b") | st.characters(codec="utf-8"))


def rank_file(path, tokens):
    path.write_bytes(b"".join(b"%s %d\n" % (b64encode(token), rank) for token, rank in tokens))
    return str(path)


def byte_ranks():
    return [(bytes([byte]), byte) for byte in range(256)]


def test_a_corpus_its_model_and_the_models_folder_are_one_tokenizer(corpus, model_file):
    loaded = [load_tokenizer(str(each)) for each in (corpus, model_file, model_file.parent)]
    assert len({tuple(each.encode("国境の tunnel")) for each in loaded}) == 1
    assert loaded[0].algorithm == "BPE"


@pytest.mark.parametrize(
    ("name", "algorithm", "special"),
    [(GPT_2, "BPE", 0), (XLM_R, "Unigram", 2), (BERT, "WordPiece", 2)],
)
def test_each_algorithm_loads_by_name(name, algorithm, special):
    assert (from_hub(name).algorithm, from_hub(name).special_tokens) == (algorithm, special)


def test_a_rank_file_gives_the_ids_of_metas_own_tokenizer():
    ours = llama()
    from llama_models.llama3.tokenizer import Tokenizer

    text = "It's 1234567 <|eot_id|>\r\n\r\n  パーソナル。I'LL"
    assert ours.encode(text) == Tokenizer.get_instance().encode(text, bos=False, eos=False)


@pytest.mark.parametrize("load", [llama, lambda: from_hub(GPT_2)])
def test_byte_level_tokens_spell_the_text_and_lie_in_their_spans(load):
    tokenizer = load()

    @given(TEXTS)
    def check(text):
        tokens = tokenizer.tokens(text)
        assert [token.id for token in tokens] == tokenizer.encode(text)
        assert b"".join(token.data for token in tokens) == text.encode()
        assert all(token.data in text[token.start : token.end].encode() for token in tokens)

    check()


def test_a_control_tokens_spelling_is_text():
    assert 50256 not in from_hub(GPT_2).encode("<|endoftext|>")


def test_saved_truncation_padding_and_dropout_do_not_change_a_count(tmp_path):
    model = tokenizers.models.BPE({"a": 0, "aa": 1}, [("a", "a")], dropout=0.9)
    saved = tokenizers.Tokenizer(model)
    saved.enable_truncation(4)
    saved.enable_padding(length=64)
    saved.save(str(tmp_path / "any.name"))
    assert load_tokenizer(str(tmp_path / "any.name")).encode("a" * 40) == [1] * 20


def test_a_rank_file_takes_another_pattern(tmp_path):
    path = rank_file(tmp_path / "r", [*byte_ranks(), (b"34", 256)])
    assert load_tokenizer(path).encode("1234") == [*b"1234"]
    assert load_tokenizer(path, r"\d+|\D").encode("1234") == [*b"12", 256]
    with pytest.raises(InputError, match="not a regular expression"):
        load_tokenizer(path, "(")
    with pytest.raises(InputError, match="passes over"):
        load_tokenizer(path, r"\d").encode("1a")


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"plain words",
        json.dumps({"a": 1}).encode(),
        b'{"model": ',
        b"YQ== 0\nYg== 1\n",
        b"YQ== 0\n?",
    ],
)
def test_what_is_no_tokenizer_is_refused(tmp_path, content):
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(InputError, match="damaged or no tokenizer"):
        load_tokenizer(str(tmp_path / "t"))


def test_a_rank_that_stands_twice_is_refused(tmp_path):
    with pytest.raises(InputError, match="twice"):
        load_tokenizer(rank_file(tmp_path / "r", [*byte_ranks(), (b"ab", 7)]))


@pytest.mark.parametrize(
    "argument",
    ["", "corpsu", "models/lama", "out/tokenizer.model", "./a/b", "/a/b", "a/b/c", "a/b/"],
)
def test_a_mistyped_path_is_not_looked_up(tmp_path, monkeypatch, argument):
    (tmp_path / "models").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hub, "fetch", lambda *_: pytest.fail("asked the hub"))
    with pytest.raises(InputError, match="does not exist"):
        load_tokenizer(argument)


def test_a_name_is_fetched_only_once():
    from_hub(GPT_2)
    said = []
    hub.fetch(GPT_2, ["tokenizer.json"], said.append)
    assert said == []
