import io
import random
import re

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from newsmill.transforms.base import extras
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings import load_settings
from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.stages.tokenizer.encode import encode_plainly, load_model
from newsmill.transforms.stages.tokenizer.train import check_recipes
from support import query, run_here, write_jsonl


def pieces(model):
    return [(model.id_to_piece(each), model.get_score(each)) for each in range(len(model))]


def directly(texts, size, options):
    written = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=written, vocab_size=size, **options
    )
    return SentencePieceProcessor(model_proto=written.getvalue())


@pytest.mark.slow
def test_the_smaller_candidate_is_the_model_that_its_own_training_gives(texts, train):
    derived, larger = train(texts, [2500, 6000])
    (trained,) = train(texts, [2500])
    assert len(larger) == 6000
    assert derived.serialized_model_proto() == trained.serialized_model_proto()


def test_line_breaks_survive_and_the_rest_is_normalized(model_file):
    model = load_model(str(model_file))
    assert model.decode(model.encode("Ａ社\nsays\n\n12  ☃ <s>")) == "A社\nsays\n\n12 ☃ <s>"


def test_counted_words_give_the_model_that_the_reference_trains_on_lines(texts, train):
    (ours,) = train(texts, [3000], keep_line_breaks=False)
    reference = {"model_type": "bpe", "character_coverage": 0.9995, "byte_fallback": True}
    reference |= {"split_digits": True, "max_sentence_length": 16384}
    theirs = directly(texts, 3000, reference)
    assert pieces(ours) == pieces(theirs)
    assert ours.encode(texts) == theirs.encode(texts)
    assert ours.decode(ours.encode("a\nb")) == "a b"


@pytest.mark.parametrize(
    "text", ["zyxq " * 10_000, "zyxq" * 10_000, "zyxq \u2585 " * 500], ids=range(3)
)
def test_no_article_is_skipped(texts, train, text):
    (model,) = train([*texts, text], [3000])
    assert len(model.encode(text[:64])) < len(model.encode(text[:64].replace("y", "j"))) * 0.7


@pytest.mark.slow
def test_a_sample_gives_the_same_bytes_in_any_order_on_any_cores(texts, train, recipe):
    (first,) = train(texts, [2500], threads=1, recipe=recipe)
    (second,) = train(texts[::-1], [2500], threads=3, recipe=recipe)
    assert first.serialized_model_proto() == second.serialized_model_proto()


def test_too_large_a_size_names_one_that_works(texts, train, recipe):
    with pytest.raises(InputError, match=f"too little text.* with {recipe}") as refusal:
        train(texts[::8], [48_000], recipe=recipe)
    size = int(re.search(r"vocab_sizes=\[(\d+)", str(refusal.value))[1])
    assert len(train(texts[::8], [size], recipe=recipe)[0]) == size


def test_a_missing_analyser_is_named_before_training(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    check_recipes(TokenizerSettings(recipe=["bpe", "unigram"]))
    with pytest.raises(InputError, match=r"word-aligned needs fugashi.*\[japanese\]"):
        check_recipes(TokenizerSettings(recipe=["bpe", "word-aligned"]))


@pytest.mark.parametrize(
    ("overrides", "complaint"),
    [
        (['recipe="wordaligned"'], "choose"),
        (["recipe=[]"], "choose"),
        (['special_tokens=["§"]'], "brackets"),
        (['special_tokens=["<a b>"]'], "without spaces"),
        (['special_tokens=["</s>"]'], "already"),
        (['special_tokens=["<a>", "<a>"]'], "once"),
        (['normalization="identity"', "keep_line_breaks=false"], "keeps every"),
    ],
)
def test_a_bad_setting_gets_one_complaint(overrides, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        load_settings(overrides=[f"tokenizer.{each}" for each in overrides])
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("sizes", [[300], [300, 3000]])
def test_too_small_a_size_names_the_least_that_works(texts, train, sizes):
    with pytest.raises(InputError, match="too small") as refusal:
        train(texts, sizes)
    least = int(re.search(r"need ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    assert len(train(texts, [least])[0]) == least


def test_an_empty_sample_is_refused(train):
    with pytest.raises(InputError, match="sample is empty"):
        train([], [3000])


@given(st.lists(st.text(), min_size=1))
def test_batches_give_sentencepieces_ids(model_file, texts):
    model = load_model(str(model_file))
    assert encode_plainly(model, pa.array(texts)).to_pylist() == [
        model.encode(text) for text in texts
    ]


@pytest.mark.slow
def test_a_vocabulary_past_16_bits_is_stored_whole(tmp_path):
    chance = random.Random(0)
    lines = [
        " ".join("".join(chance.choices("abcdefghijklmnop", k=7)) for _ in range(500))
        for _ in range(160)
    ]
    model = directly(lines, 70_000, {"model_type": "word", "max_sentence_length": 8000})
    (tmp_path / "large.model").write_bytes(model.serialized_model_proto())
    source = write_jsonl(tmp_path / "a.jsonl", [{"id": line, "content": line} for line in lines])
    out = tmp_path / "out"
    done = run_here(source, "--out", out, "--tokenizer", tmp_path / "large.model")
    rows = query(out, "SELECT text, input_ids FROM documents")
    assert max(max(ids) for _, ids in rows) >= 2**16
    assert all(ids == model.encode(text) for text, ids in rows)
    assert "unknown piece" in done.stdout
