import io
import random
import re

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.tokenizer.encode import encode, load_model
from newsmill.transforms.tokenizer.lines import training_lines
from newsmill.transforms.tokenizer.train import train_candidates, trainer_options
from support import newsmill, query, write_jsonl


@pytest.fixture(scope="module")
def texts(corpus):
    return [text for (text,) in query(corpus, "SELECT text FROM documents ORDER BY doc_id")]


def train(texts, sizes, **settings):
    models = train_candidates(texts, TokenizerSettings(vocab_sizes=sizes, **settings), threads=2)
    return [SentencePieceProcessor(model_proto=model) for model in models.values()]


def pieces(model):
    return [(model.id_to_piece(each), model.get_score(each)) for each in range(len(model))]


def directly(texts, size, options):
    written = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=written, vocab_size=size, **options
    )
    return SentencePieceProcessor(model_proto=written.getvalue())


def test_the_smaller_candidate_is_the_model_that_its_own_training_gives(texts):
    derived, larger = train(texts, [2500, 6000])
    trained = directly(texts, 2500, trainer_options(TokenizerSettings()))
    assert len(larger) == 6000
    assert pieces(derived) == pieces(trained)
    assert derived.encode(texts) == trained.encode(texts)


def test_line_breaks_survive_and_the_rest_is_normalized(model_file):
    model = load_model(str(model_file))
    assert model.decode(model.encode("Ａ社\nsays\n\n12  ☃ <s>")) == "A社\nsays\n\n12 ☃ <s>"


def test_a_setting_gives_the_reference_behaviour(texts):
    (ours,) = train(texts, [3000], keep_line_breaks=False)
    reference = {"model_type": "bpe", "character_coverage": 0.9995, "byte_fallback": True}
    reference |= {"split_digits": True, "max_sentence_length": 16384}
    assert pieces(ours) == pieces(directly(texts, 3000, reference))
    assert ours.decode(ours.encode("a\nb")) == "a b"


@pytest.mark.parametrize(
    "text", ["zyxq " * 10_000, "zyxq" * 10_000, "zyxq \u2585 " * 500], ids=range(3)
)
def test_no_article_is_skipped(texts, text):
    (model,) = train([*texts, text], [3000])
    assert (
        model.piece_to_id("zyxq") != model.unk_id() or model.piece_to_id("▁zyxq") != model.unk_id()
    )


@given(st.text("ab 。\n日😀", min_size=1), st.integers(8, 40))
def test_training_lines_fit_and_lose_nothing(text, limit):
    lines = list(training_lines(text, limit))
    assert "".join(lines) == text
    assert all(0 < len(line.encode()) <= limit for line in lines)


@pytest.mark.parametrize("sizes", [[300], [300, 3000]])
def test_too_small_a_size_names_the_least_that_works(texts, sizes):
    with pytest.raises(InputError, match="too small") as refusal:
        train(texts, sizes)
    least = int(re.search(r"need ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    assert len(train(texts, [least])[0]) == least


def test_an_empty_sample_is_refused():
    with pytest.raises(InputError, match="sample is empty"):
        train([], [3000])


@given(st.lists(st.text(), min_size=1))
def test_batches_give_sentencepieces_ids(model_file, texts):
    model = load_model(str(model_file))
    assert encode(model, pa.array(texts)).to_pylist() == [model.encode(text) for text in texts]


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
    done = newsmill(
        "run", source, "--out", out, "--no-prefect", "--tokenizer", tmp_path / "large.model"
    )
    rows = query(out, "SELECT text, input_ids FROM documents")
    assert max(max(ids) for _, ids in rows) >= 2**16
    assert all(ids == model.encode(text) for text, ids in rows)
    assert "unknown piece" in done.stdout
