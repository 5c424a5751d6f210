import random
import zlib

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.corpus.keys import minhash
from newsmill.transforms.corpus.keys.grams import GramSets
from newsmill.transforms.corpus.keys.minhash import band_keys
from newsmill.transforms.stages.duplicates.near.candidates import distances_to_rivals
from support import here, prose, query, story, write_jsonl

KANA = "あいうえおかきくけこさしすせそたちつてとなにぬねの雪港町市山川"
WORDS = st.text("abcあい雪😀", min_size=1, max_size=40)


def signatures(texts):
    return minhash.signatures(pa.array(texts))


def jaccard(one, other):
    one, other = ("".join(text.split()) for text in (one, other))
    a, b = ({text[at : at + 5] for at in range(max(1, len(text) - 4))} for text in (one, other))
    return len(a & b) / len(a | b)


def with_tail(text, wanted, seed=0):
    """A shorter text of about this similarity."""
    changed = round(len(text) * (1 - wanted) / (1 + wanted))
    return text[: -changed - 2] + prose((seed, text), changed - 1, "0123456789")


def titleless(name, text, **fields):
    return story(name, title=None, content=text) | {"split": "train"} | fields


@given(WORDS, WORDS)
def test_similarity_is_the_jaccard_index(one, other):
    grams = GramSets(pa.array([one, other]))
    assert grams.similarity(0, 1) == grams.similarity(1, 0) == pytest.approx(jaccard(one, other))
    assert grams.similarity(0, 0) == 1


@given(st.lists(WORDS, min_size=1, max_size=6))
def test_a_signature_does_not_depend_on_its_neighbours(texts):
    assert signatures(texts).tolist() == [signatures([text])[0].tolist() for text in texts]


def test_signatures_are_pinned():
    """A change needs a new version of the hashes."""
    texts = ["a", "雪が降る朝の港😀", "thepierreopenedonfriday" * 40 + "x"]
    assert zlib.crc32(signatures(texts).tobytes()) == 1388910219


@pytest.mark.parametrize("length", [25, 120, 3000])
def test_signatures_estimate_similarity_and_similar_texts_share_a_band(length):
    texts = [prose(seed, length, KANA) for seed in range(300)]
    edits = [with_tail(text, 0.85) for text in texts]
    one, other = signatures(texts), signatures(edits)
    errors = (one == other).mean(axis=1) - [
        jaccard(*pair) for pair in zip(texts, edits, strict=True)
    ]
    assert abs(errors.mean()) < 0.01 and errors.std() < 0.05
    assert (band_keys(one) == band_keys(other)).any(axis=1).mean() > 0.99
    assert not (band_keys(one)[1:] == band_keys(one)[:-1]).any()


@pytest.mark.slow
@pytest.mark.parametrize("members", [2, 33, 100_000])
def test_a_band_costs_all_pairs_if_small_and_else_linear_work(members):
    ranks = np.arange(members)
    distances = distances_to_rivals(ranks)
    worse, rival = np.nonzero(distances)
    pairs = worse * members + worse - distances[worse, rival]
    assert (pairs // members > pairs % members).all()
    assert len(np.unique(pairs)) == len(pairs) == np.minimum(ranks, 32).sum()


@pytest.fixture(scope="module")
def rows():
    latin, japanese, held, first = prose(1, 900), prose(2, 300, KANA), prose(3, 900), prose(4, 1000)
    second = first[80:] + prose(5, 70)
    crowd = prose(6, 800)
    return [
        titleless("latin", latin),
        titleless("latin-near", with_tail(latin, 0.85)),
        titleless("latin-far", with_tail(latin, 0.75, seed=1)),
        titleless("japanese", japanese),
        titleless("japanese-near", with_tail(japanese, 0.85)),
        titleless("held", held, split="val"),
        titleless("held-leak", with_tail(held, 0.75)),
        titleless("held-far", with_tail(held, 0.6, seed=1)),
        titleless("chain-1", first),
        titleless("chain-2", second),
        titleless("chain-3", second[80:] + prose(7, 60)),
        *(titleless(f"crowd-{n}", f"{crowd} {n}") for n in range(400)),
        # The best of this crowd give way to a text that the others are too far from.
        titleless("leader", prose(8, 1000)),
        *(titleless(f"led-{n}", f"{prose(8, 1000)[170:]} {n}") for n in range(50)),
        *(titleless(f"rest-{n}", f"{prose(8, 1000)[260:]} {n}") for n in range(200)),
    ]


def drops(out):
    found = "SELECT d.id, reason, k.id FROM dropped d JOIN documents k ON k.doc_id = duplicate_of"
    return {dropped: (reason, kept) for dropped, reason, kept in query(out, found)}


@pytest.mark.slow
def test_near_duplicates_and_leaks(build, tmp_path, rows):
    random.Random(0).shuffle(rows)
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", rows))
    dropped, text = drops(out), {row["id"]: row["content"] for row in rows}
    assert {
        name: why for name, why in dropped.items() if name[:4] not in ("crow", "led-", "rest")
    } == {
        "latin-near": ("near_duplicate", "latin"),
        "japanese-near": ("near_duplicate", "japanese"),
        "held-leak": ("split_leak", "held"),
        "chain-2": ("near_duplicate", "chain-1"),
    }
    kept = text.keys() - dropped.keys()
    assert sorted(name.split("-")[0] for name in kept if name[:4] in ("crow", "led-", "rest")) == [
        "crowd",
        "rest",
    ]
    for name, (reason, keeper) in dropped.items():
        assert jaccard(text[name], text[keeper]) >= (0.7 if reason == "split_leak" else 0.8)
        assert len(text[name]) <= len(text[keeper])

    told = here("explain", out, "http://www.news.example/held-leak/?utm_source=x").stdout
    assert "Dropped as split_leak" in told and "https://news.example/held\n" in told


@pytest.mark.slow
def test_leaks_are_dropped_even_if_near_duplicates_stay(build, tmp_path, rows):
    few = [row for row in rows if row["id"].startswith(("latin", "held"))]
    out, _ = build(write_jsonl(tmp_path / "a.jsonl", few), "--set", "dedupe.near=false")
    assert drops(out) == {"held-leak": ("split_leak", "held")}
