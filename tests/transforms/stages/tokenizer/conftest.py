from functools import cache

import pytest
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.stages.tokenizer.train import train_candidates
from support import query


@pytest.fixture(scope="session")
def texts(corpus):
    return [text for (text,) in query(corpus, "SELECT text FROM documents ORDER BY doc_id")]


@pytest.fixture(scope="session")
def train():
    def models(texts, sizes, threads=2, **settings):
        trained = train_candidates(texts, TokenizerSettings(vocab_sizes=sizes, **settings), threads)
        return [SentencePieceProcessor(model_proto=each.content) for each in trained]

    return models


@pytest.fixture(scope="session")
def reserved():
    return ["<pad>", "<|im_start|>", "[MASK]", "<|0|>", "<見出し>"]


@pytest.fixture(scope="session")
def model_of(texts, train, reserved):
    """A model of a recipe and normalization, whose sample is full of what it must not learn."""

    @cache
    def model(recipe, normalization):
        awkward = " ".join([*reserved, "<s></s><unk><0x41>", "a\tb  ▁▁ \ufdd0 ▅\0\x1f\r\n"])
        settings = {"recipe": recipe, "normalization": normalization, "special_tokens": reserved}
        return train([*texts, *[awkward] * 50], [2500], **settings)[0]

    return model


@pytest.fixture(params=["bpe", "unigram", "word-aligned"])
def recipe(request):
    return request.param
