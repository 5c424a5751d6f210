import re

import numpy as np
import pyarrow as pa
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.stages.tokenizer.model_file import parse_model
from newsmill.transforms.stages.tokenizer.recipes.phrases import frequent_phrases
from newsmill.transforms.stages.tokenizer.recipes.segments import Segments
from newsmill.transforms.stages.tokenizer.recipes.usage import Passage, count_usage
from newsmill.transforms.stages.tokenizer.words import straddles, word_boundaries

KANA = re.compile("[ぁ-ゖ]")


def segments(counted):
    return Segments(pa.array([each.split("|") for each in counted]), np.array([*counted.values()]))


def straddling(model, texts):
    return sum(
        straddles(*span, boundaries)
        for text, boundaries in zip(texts, map(word_boundaries, texts), strict=True)
        for span in model.encode(text, return_type="offset_mapping")["offsets"]
    )


def test_unseen_text_straddles_less_and_is_shorter_than_with_bpe(texts, train):
    unseen = ["".join(text.split()) for text in texts[::4] if KANA.search(text)]
    sample = [text for at, text in enumerate(texts) if at % 4]
    bpe, aligned = train(sample, [4000], recipe=["bpe", "word-aligned"])
    assert straddling(aligned, unseen) < straddling(bpe, unseen) / 2
    assert sum(map(len, aligned.encode(texts[::4]))) < sum(map(len, bpe.encode(texts[::4])))


def test_a_sample_needs_no_japanese(texts, train):
    western = [text for text in texts if text.isascii()]
    smaller, larger = train(western, [800, 1200], recipe="word-aligned")
    assert (len(smaller), len(larger)) == (800, 1200)
    assert smaller.decode(smaller.encode("雪が降る")) == "雪が降る"


def test_phrases_are_whole_words_of_one_clause():
    batch = segments({"雪|に|つい|て": 2, "に|つい|て|は": 1, "風|が": 1, "a|b": 9})
    assert frequent_phrases([batch], 100) == {
        "雪に": 2,
        "雪につい": 2,
        "雪について": 2,
        "につい": 3,
        "ついて": 3,
        "について": 3,
    }


def test_usage_counts_what_straddles(train):
    (model,) = train(["雪境の。国境の。長境の。い"], [269], character_coverage=1.0)
    bare = parse_model(model.serialized_model_proto())
    bare.ClearField("normalizer")
    bare.normalizer.add_dummy_prefix = False
    model = SentencePieceProcessor(model_proto=bare.SerializeToString())
    batch = segments({"雪|国境|の": 3, "境|の": 5})
    uses, straddling = count_usage(model, [Passage(batch)], threads=1)
    assert (uses[model["境の"]], straddling[model["境の"]], straddling.sum()) == (8, 3, 3)
