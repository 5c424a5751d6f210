"""What every recipe promises, with SentencePiece and as exported for Hugging Face."""

from functools import cache

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from newsmill.transforms.stages.tokenizer.huggingface.export import load_exported
from newsmill.transforms.stages.tokenizer.huggingface.files import tokenizer_files

pytestmark = pytest.mark.slow

AWKWARD = [
    *" ▁\n\r\t\0\x1f\ufdd0\ufdd1\ufdd2▅\u3000\xa0²™…～㋿😀",
    *[
        "  ",
        "<s>",
        "</s>",
        "<unk>",
        "<0x41>",
        "<pad>",
        "<|im_start|>",
        "[MASK]",
        "<|0|>",
        "<見出し>",
    ],
    *["ｶﾞ", "ﾊﾟ", "Ａ\u0301", "²\ufe0f", "\xa0\u0301", "👩\u200d💻", "について", "aaaa", "für"],
]
awkward_texts = st.lists(st.sampled_from(AWKWARD)).map("".join)
any_texts = st.lists(st.one_of(st.sampled_from(AWKWARD), st.text(max_size=3))).map("".join)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    @cache
    def load(model):
        folder = tmp_path_factory.mktemp("exported")
        for name, data in tokenizer_files(model.serialized_model_proto()).items():
            (folder / name).write_bytes(data)
        return load_exported(str(folder))

    return load


def test_identity_gives_back_any_text(model_of, exported, recipe):
    model = model_of(recipe, "identity")
    theirs = exported(model)

    @given(any_texts)
    @example("  a  \n b ")
    @example("▁")
    def check(text):
        ids = model.encode(text)
        assert model.decode(ids) == text
        assert not any(model.is_control(each) or model.is_unknown(each) for each in ids)
        assert theirs.encode(text) == ids
        assert theirs.decode(ids) == text

    check()


def test_nmt_nfkc_gives_back_the_normalized_text(model_of, exported, texts, recipe):
    model = model_of(recipe, "nmt_nfkc")
    theirs = exported(model)
    assert theirs(texts)["input_ids"] == model.encode(texts)

    @given(awkward_texts)
    def check(text):
        ids = model.encode(text)
        assert model.decode(ids) == model.normalize(text).replace("▁", " ").removeprefix(" ")
        assert not any(model.is_control(each) or model.is_unknown(each) for each in ids)
        assert theirs.encode(text) == ids
        assert theirs.decode(ids) == model.decode(ids)

    check()


def test_reserved_tokens_have_the_ids_from_3(model_of, exported, reserved, recipe):
    model = model_of(recipe, "nmt_nfkc")
    theirs = exported(model)
    assert model.piece_to_id(reserved) == theirs.convert_tokens_to_ids(reserved) == [3, 4, 5, 6, 7]
    assert len(model) == len(theirs) == 2500
    assert model.pad_id() == theirs.pad_token_id == 3
    assert sorted(theirs.all_special_ids) == list(range(8))
    assert 4 in theirs.encode("<|im_start|>user", split_special_tokens=False)


def test_a_space_survives_a_sample_that_has_hardly_any(train):
    (model,) = train(["雪が降る。風が吹く。" * 2000], [272], normalization="identity")
    assert model.decode(model.encode("雪 風")) == "雪 風"
