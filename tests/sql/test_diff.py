import json

import pytest

from made_up_corpus import MadeUpCorpus
from support import here, prose, story, write_jsonl


def changes(*sides):
    rows = json.loads(here("diff", *sides, "--format", "json").stdout)
    return sorted((row["change"], row["id"] or row["doc_id"], row["why"]) for row in rows)


def test_two_versions_in_a_folder_with_an_at_sign(tmp_path):
    made = MadeUpCorpus(tmp_path / "a@1").add("en", 2).add("de", 1).publish()
    made.shards.pop()
    made.add("ja", 1).publish()
    assert changes(f"{made.root}@1", made.root) == [
        ("added", "6", "new"),
        ("gone", "5", "not among its rows"),
    ]
    assert "the same documents" in here("diff", made.root, f"{made.root}@2").stdout
    assert "has no version 3" in here("diff", f"{made.root}@3", made.root, status=2).stderr


@pytest.mark.slow
def test_two_corpora(build, tmp_path):
    same, edited, moved = (story(name, split="train") for name in ("same", "edited", "moved"))
    before = [same, edited, moved, story("displaced")]
    after = [same, edited | {"content": prose(1) + "\x1b[2J"}, moved | {"split": "val"}, before[3]]
    after += [story("longer", title=before[3]["title"], content=before[3]["content"] + " More.")]
    one, other = (build(write_jsonl(tmp_path / "a.jsonl", rows))[0] for rows in (before, after))
    assert changes(one, other) == [
        ("added", "longer", "new"),
        ("changed", "edited", "text, source row"),
        ("changed", "moved", "split, source row"),
        ("gone", "displaced", "near_duplicate"),
    ]
    shown = here("diff", other, one).stdout
    assert "split: val -> train" in shown and "Added, was a drop: 1 document" in shown
