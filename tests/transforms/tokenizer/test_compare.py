import pytest

from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.tokenizer.candidates import Candidate
from newsmill.transforms.tokenizer.compare import Measure, compare


def compared(tokens, corpus_chars):
    """`tokens` gives, for each size and language, the tokens in 1,000 characters."""
    file = File(path="", bytes=0, sha256="")
    candidates = [Candidate(name=str(size), vocab_size=size, model=file) for size in tokens]
    rest = {"split": "val", "articles": 1, "chars": 1000, "byte_tokens": 0, "unknown_tokens": 0}
    measures = [
        Measure(candidate=str(size), lang=lang, tokens=count, **rest)
        for size, counts in tokens.items()
        for lang, count in counts.items()
    ]
    return compare(candidates, measures, corpus_chars, min_saving=0.05)


@pytest.mark.parametrize(
    ("tokens", "adopted"),
    [([1000, 951], "0"), ([1000, 950], "1"), ([1000, 970, 940], "2"), ([1000, 940, 920], "1")],
)
def test_a_larger_candidate_must_save_five_percent(tokens, adopted):
    by_size = {size: {"en": count} for size, count in enumerate(tokens)}
    assert compared(by_size, {"en": 10**6}).adopted == adopted


def test_languages_count_by_their_share_of_the_corpus():
    tokens = {1: {"en": 250, "ja": 500}, 2: {"en": 250, "ja": 400}}
    mostly_english = compared(tokens, {"en": 99_000, "ja": 1_000})
    assert mostly_english.estimated_tokens == {"1": 25_250, "2": 25_150}
    assert mostly_english.adopted == "1"
    assert compared(tokens, {"en": 1_000, "ja": 99_000}).adopted == "2"
