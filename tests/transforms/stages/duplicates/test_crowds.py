import random
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.corpus.keys.minhash import BINS
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.stages.duplicates.near import crowds
from newsmill.transforms.stages.duplicates.near.candidates import CANDIDATES, pair_up
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import Tier
from support import prose, query, run_here, story, write_jsonl

KEPT = "SELECT id, text, split FROM documents"
ONLY_TWINS = ("--set", "dedupe.sentence_leaks=false")


def from_one_template(numbers):
    """Articles so alike that each has a few twins, and many near misses."""

    def article(number):
        chance = random.Random(number)
        text = " ".join(
            f"{prose(at, 45)} {prose((at, chance.randrange(4)), 11)}" for at in range(12)
        )
        split = "val" if number in (250, 650) else "train"
        return story(number, title=None, content=text, split=split)

    return [article(number) for number in numbers]


def grams(text):
    bare = "".join(text.split())
    return {bare[at : at + 5] for at in range(len(bare) - 4)}


def are_twins(one, other):
    (a, a_split), (b, b_split) = one, other
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) >= (0.8 if a_split == b_split else 0.7)


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=20))
def test_groups_are_connected_components(pairs):
    expected = {row: row for pair in pairs for row in pair}
    for _ in pairs:
        for one, other in pairs:
            expected[one] = expected[other] = min(expected[one], expected[other])
    found = crowds.connected_groups(*np.array(pairs, np.int64).reshape(-1, 2).T)
    assert dict(zip(*found.to_pydict().values(), strict=True)) == expected


@pytest.mark.parametrize(("new_byte", "members"), [(0, 101), (1, 0)])
def test_one_new_member_brings_in_its_whole_published_crowd(tmp_path, new_byte, members):
    published = {"band": 7, "split": "train", "n_chars": 9, "doc_id": "", "tier": Tier.PUBLISHED}
    rows = [published | {"row_id": n, "signature": bytes(BINS)} for n in range(100)]
    new = {"row_id": 100, "signature": bytes([new_byte]) * BINS, "tier": Tier.NEW}
    band = pa.Table.from_pylist([*rows, published | new])
    band = band.set_column(6, "signature", band["signature"].cast(pa.binary(BINS)))
    pair_up(DedupeSettings(), out := WorkTable(str(tmp_path), CANDIDATES), 0, band)
    groups = crowds.connected_groups(
        *(out.read(0)[side].to_numpy() for side in ("worse", "better"))
    )
    assert groups["crowd"].to_pylist() == [0] * members


@pytest.mark.slow
def test_a_crowd_keeps_no_twins_even_as_it_grows(build, tmp_path):
    rows = from_one_template(range(700))
    out, first = build(write_jsonl(tmp_path / "a.jsonl", rows[:600]), *ONLY_TWINS)
    published = query(out, KEPT)
    second = run_here(write_jsonl(tmp_path / "b.jsonl", rows[600:]), "--out", out)
    assert "too large" not in first.stdout + second.stdout
    assert set(published) < set(query(out, KEPT)) and len(published) > 100

    articles = {row["id"]: (grams(row["content"]), row["split"]) for row in rows}
    kept = [articles[name] for name, *_ in query(out, KEPT)]
    assert not any(are_twins(*pair) for pair in combinations(kept, 2))
    drops = "SELECT d.id, k.id FROM dropped d JOIN documents k ON k.doc_id = duplicate_of"
    justified = [are_twins(articles[one], articles[other]) for one, other in query(out, drops)]
    assert justified == [True] * (len(rows) - len(kept))


@pytest.mark.slow
def test_a_crowd_too_large_is_counted_unless_few_survive(build, tmp_path, monkeypatch):
    monkeypatch.setattr(crowds, "MOST_MEMBERS", 50)
    monkeypatch.setattr("newsmill.transforms.stages.duplicates.near.rounds._MOST_ROUNDS", 2)
    copies = [story(f"copy-{n}", title=None, content=f"{prose('copy')} {n}") for n in range(100)]
    source = write_jsonl(tmp_path / "a.jsonl", from_one_template(range(200)) + copies)
    out, done = build(source, "--workers=1")
    kept = [name for name, *_ in query(out, KEPT)]
    assert sum(name.startswith("copy") for name in kept) == 1
    assert f"crowd too large to compare in full: {len(kept) - 1}." in done.stdout
