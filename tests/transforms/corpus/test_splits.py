from collections import Counter

import numpy as np
import pytest

from newsmill.transforms.base import hashing
from newsmill.transforms.corpus.splits import SPLITS, hashed_splits
from newsmill.transforms.settings.corpus import SplitSettings
from support import query, story, write_jsonl


def splits(count, shares):
    keys = np.array([list(hashing.key(f"a.example/{n}")) for n in range(count)], np.uint8)
    return [SPLITS[number] for number in hashed_splits(keys, shares)]


def test_splits_are_pinned():
    """A change needs a new version of the hashes."""
    thirds = SplitSettings(val=0.33, test=0.33)
    assert splits(6, thirds) == ["test", "train", "train", "val", "train", "val"]


def test_the_default_shares():
    counts = Counter(splits(20_000, SplitSettings()))
    assert 150 < counts["val"] < 250 and 150 < counts["test"] < 250


@pytest.mark.slow
def test_articles_that_share_a_link_share_a_split(build, tmp_path):
    spellings = ["https://a.example/{}", "http://www.a.example/{}?utm_source=x", "//a.example/{}#p"]
    given = {0: ["test", None, None], 1: ["train", "val", None], 2: ["train", "train", "test"]}
    rows = [
        story(f"{n}-{at}", link=link.format(n), feed=str(n), split=given.get(n, [None] * 3)[at])
        for n in range(40)
        for at, link in enumerate(spellings)
    ]
    thirds = ("--set", "split.val=0.33", "--set", "split.test=0.33")
    out, done = build(write_jsonl(tmp_path / "a.jsonl", rows), *thirds)
    found = query(out, "SELECT feed::INT, split, count(*) FROM documents GROUP BY ALL ORDER BY 1")
    assert [(n, count) for n, _, count in found] == [(n, 3) for n in range(40)]
    assert [split for _, split, _ in found[:3]] == ["test", "val", "test"]
    assert len({split for _, split, _ in found[3:]}) == 3
    assert "another split than their source gave" in done.stdout
