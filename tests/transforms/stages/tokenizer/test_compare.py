import pytest

from newsmill.transforms.corpus.comparison import Candidate, Comparison, Measure
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.stages.tokenizer.compare import compare
from support import query, run_here


def compared(tokens, corpus_chars):
    """`tokens` gives, for each size and language, the tokens in 1,000 characters."""
    file = File(path="model", bytes=0, sha256="")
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


def test_the_shortest_recipe_of_each_size_goes_on_to_the_choice_of_size():
    tokens = {("a", 1): 1000, ("b", 1): 990, ("c", 1): 990, ("a", 2): 945, ("b", 2): 960}
    file = File(path="model", bytes=0, sha256="")
    candidates = [Candidate(name=f"{r}-{size}", vocab_size=size, model=file) for r, size in tokens]
    rest = {"split": "val", "articles": 1, "chars": 1000, "byte_tokens": 0, "unknown_tokens": 0}
    measures = [
        Measure(candidate=f"{r}-{size}", lang="en", tokens=count, **rest)
        for (r, size), count in tokens.items()
    ]
    comparison = compare(candidates, measures, {"en": 10**6}, min_saving=0.05)
    assert comparison.adopted == "b-1"
    assert "b-1 saves 1.00% of the tokens of a-1" in comparison.reason
    assert compare(candidates, measures, {"en": 10**6}, min_saving=0.04).adopted == "a-2"


@pytest.mark.slow
def test_one_run_compares_recipes_and_sizes(tmp_path):
    recipes = 'tokenizer.recipe=["bpe", "word-aligned"]'
    run_here("--demo", "--out", tmp_path, "--workers", 1, "--set", recipes)
    stored = (tmp_path / "tokenizer" / "00001-comparison.json").read_bytes()
    comparison = Comparison.model_validate_json(stored)
    assert [(each.recipe, each.vocab_size) for each in comparison.candidates] == [
        (recipe, size) for recipe in ("bpe", "word-aligned") for size in (4000, 5000)
    ]
    assert all(each.train_seconds > 0 for each in comparison.candidates)
    counted = [each for each in comparison.measures if each.straddling_tokens is not None]
    assert {each.lang for each in counted} == {"ja"}
    straddling = {each.candidate: each.straddling_tokens for each in counted}
    assert straddling["word-aligned-4000"] < straddling["bpe-4000"]
    assert query(tmp_path, "SELECT count(*) FROM vocab") == [(int(comparison.adopted[-4:]),)]
