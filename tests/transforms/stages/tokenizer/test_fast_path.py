"""The fast path against SentencePiece itself, for many kinds of model."""

import io
import random
from dataclasses import replace
from functools import cache

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.stages.tokenizer.encode import encode
from newsmill.transforms.stages.tokenizer.fast_path.encoder import FastEncoder
from newsmill.transforms.stages.tokenizer.fast_path.symbols import LONGEST_WORD
from newsmill.transforms.stages.tokenizer.fast_path.words import no_known_words
from newsmill.transforms.stages.tokenizer.model_file import (
    SCORE_STEP,
    ModelType,
    PieceType,
    parse_model,
    with_normalization,
)
from support import demo_rows, first_rows

TEXTS = [row["content"] for row in demo_rows() if row.get("content")]
TRICKY = [
    *" \n\t\r\0▁\xa0\u3000\u200b\ufeff\ufffd\ufdd0\u0301\u3099ﾞ¨ﷺ㍿ﬃ😀𠮷Ａｶeéaか1<[",
    *("  ", "<s>", "<pad>", "[MASK]", "＜pad＞", "<0x41>", "aaaa", "ss", "の", "the"),
]
WORDS = sorted({word[:12] for text in TEXTS for word in text.split()})
STRETCHES = st.sampled_from(TRICKY) | st.sampled_from(WORDS) | st.text(max_size=3)
BATCHES = st.lists(st.lists(STRETCHES, max_size=12).map("".join), min_size=1, max_size=8)


@cache
def trained(**options):
    usual = {"model_type": "bpe", "vocab_size": 2500, "byte_fallback": True, "minloglevel": 2}
    lines = [*TEXTS, *["aaaaaaaa  ss\nss   "] * 20]
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=(stored := io.BytesIO()), **usual | options
    )
    return stored.getvalue()


def edited(change, **options):
    model = parse_model(trained(**options))
    for number, piece in enumerate(model.pieces):
        if piece.type == PieceType.ORDINARY:
            change(number, piece)
    return model.SerializeToString()


def tie(number, piece):
    piece.score = random.Random(number).randrange(3)


def retype(text, kind):
    def change(_, piece):
        if piece.piece == text:
            piece.type = kind

    return change


def lose_a_letter(_, piece):
    if piece.piece == "e":
        piece.piece = "\ue000"


def ours(**options):
    stored = trained(user_defined_symbols="\n,<pad>,[MASK]")
    return with_normalization(stored, TokenizerSettings(**options))


def unigram(stored, scores=(-8, -8 - SCORE_STEP, -16, -24)):
    """A BPE model's pieces as a unigram model, with ties, and with prefixes that are no pieces."""
    model, draw = parse_model(stored), random.Random(0)
    model.trainer.model_type = ModelType.UNIGRAM
    for number, piece in enumerate(model.pieces):
        if piece.type == PieceType.ORDINARY:
            piece.score = draw.choice(scores)
            if len(piece.piece) > 1 and draw.random() < 0.2:
                piece.piece = f"the{number}"
    return model.SerializeToString()


FOLLOWED = {
    "ours": ours,
    "identity": lambda: ours(normalization="identity"),
    "plain": trained,
    "no rules": lambda: trained(normalization_rule_name="identity", remove_extra_whitespaces=False),
    "folded case": lambda: trained(normalization_rule_name="nmt_nfkc_cf", add_dummy_prefix=False),
    "across spaces": lambda: trained(split_by_whitespace=False, split_by_unicode_script=False),
    "no bytes": lambda: trained(byte_fallback=False),
    "tied scores": lambda: edited(tie),
    "a reserved letter": lambda: edited(retype("Z", PieceType.CONTROL)),
    "a frozen letter": lambda: edited(retype("s", PieceType.USER_DEFINED)),
    "a lost letter": lambda: edited(lose_a_letter),
    "unigram": lambda: unigram(ours()),
    "unigram, no bytes": lambda: unigram(trained(byte_fallback=False), scores=(-1, 0, 1)),
    "unigram, a lost letter": lambda: unigram(edited(lose_a_letter)),
}
OTHERS = {
    "rounded sums": lambda: trained(model_type="unigram", hard_vocab_limit=False),
    "suffix": lambda: trained(treat_whitespace_as_suffix=True),
    "unused": lambda: edited(retype("er", PieceType.UNUSED)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FOLLOWED | OTHERS)
def test_the_ids_are_sentencepieces(name, tmp_path):
    (path := tmp_path / "model").write_bytes(stored := (FOLLOWED | OTHERS)[name]())
    model, fast = SentencePieceProcessor(model_proto=stored), FastEncoder.of(stored)
    assert (fast is not None) == (name in FOLLOWED)
    assert not fast or fast.encode(pa.array(TEXTS)).null_count < len(TEXTS)
    assert encode(str(path), pa.array(TEXTS)).to_pylist() == model.encode(TEXTS)

    @settings(max_examples=100)
    @given(BATCHES)
    def check(texts):
        assert encode(str(path), pa.array(texts)).to_pylist() == model.encode(texts)

    check()


@pytest.mark.parametrize("scores", [(-255, -255 + SCORE_STEP), (255, SCORE_STEP, -255)])
def test_a_unigram_model_agrees_where_sentencepiece_restarts_its_sum(scores):
    stored, draw = unigram(ours(), scores), random.Random(0)
    words = [*filter(str.isalpha, WORDS), "😀\n", "a" * 200]
    texts = [" ".join(draw.choices(words, k=4000)) for _ in range(3)]
    found = FastEncoder.of(stored).encode(pa.array(texts)).to_pylist()
    assert found == SentencePieceProcessor(model_proto=stored).encode(texts)


def test_a_unigram_model_whose_sums_can_round_is_left_to_sentencepiece():
    assert not FastEncoder.of(unigram(ours(), scores=(-8, -8 - SCORE_STEP / 2)))
    assert not FastEncoder.of(unigram(ours(), scores=(-8, -256)))
    assert not FastEncoder.of(unigram(edited(retype("の", PieceType.USER_DEFINED))))


def test_every_recipe_has_the_fast_path(model_of, recipe, texts):
    model = model_of(recipe, "nmt_nfkc")
    found = FastEncoder.of(model.serialized_model_proto()).encode(pa.array(texts)).to_pylist()
    assert found.count(None) < len(texts) / 10
    assert all(ids in (None, model.encode(text)) for ids, text in zip(found, texts, strict=True))


def test_every_character_and_words_that_share_a_slot():
    fast = replace(FastEncoder.of(stored := ours()), known=no_known_words(slots=4))
    points = [*range(0xD800), *range(0xE000, 0x20100), 0x10FFFF]
    texts = [f"a{chr(point)}e" for point in points if chr(point) not in "<["] + TEXTS
    found = fast.encode(pa.array(texts)).to_pylist()
    expected = SentencePieceProcessor(model_proto=stored).encode(texts)
    assert [
        pair for pair in zip(found, expected, strict=True) if pair[0] not in (None, pair[1])
    ] == []
    assert found.count(None) < 200


def test_very_long_words_and_texts_that_grow_are_left_over(tmp_path):
    (path := tmp_path / "model").write_bytes(ours())
    lengths = [LONGEST_WORD + change for change in (-2, -1, 0, 1, 255, 256, 257, 5000)]
    texts = ["ﷺ" * 900, "Die Fähre", *("b " * 200 + "a" * length + " b" for length in lengths)]
    left = FastEncoder.of(ours()).encode(pa.array(texts)).is_null().to_pylist()
    assert left[:3] == [True, False, False] and left[-1]
    model = SentencePieceProcessor(model_proto=ours())
    assert encode(str(path), pa.array(texts)).to_pylist() == model.encode(texts)


@pytest.mark.slow
def test_real_articles(shared_articles, model_file):
    model = SentencePieceProcessor(str(model_file))
    for file in sorted(shared_articles.iterdir()):
        rows = first_rows(file, most_bytes=400_000)
        texts = [
            row.get(name) or "" for row in rows for name in ("title", "description", "content")
        ]
        assert encode(str(model_file), pa.array(texts)).to_pylist() == model.encode(texts)
