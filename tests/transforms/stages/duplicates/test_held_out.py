"""What keeps `val` and `test` apart from `train`, beyond similarity."""

import pytest

from support import prose, query, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]

DROPS = """
SELECT dropped.id, reason, documents.id
FROM dropped JOIN documents ON documents.doc_id = duplicate_of ORDER BY ALL
"""


def sentences(*names):
    return " ".join(prose(name, 100).capitalize() for name in names)


def article(name, split, *names):
    return story(name, title="", content=sentences(*names), split=split)


def test_a_given_split_beats_new_copies_and_warns_of_published_ones(build, tmp_path):
    rows = [
        article("exam", "test", *"abcdefgh"),
        article("longer copy", "train", *"abcdefghi"),
        article("teaser", "val", *"jk"),
        article("its article", "train", *"jklmnopq"),
        article("half", "val", *"rs"),
        article("other", "train", *"rtuvwxyz"),
    ]
    out, done = build(write_jsonl(tmp_path / "a.jsonl", rows))
    assert query(out, DROPS) == [
        ("its article", "split_leak", "teaser"),
        ("longer copy", "near_duplicate", "exam"),
    ]
    assert "already published" not in done.stdout

    later = [
        article("late exam", "test", *"rtuvwxyz"),
        article("late teaser", "test", *"xyz"),
        article("late article", "train", *"abcde123456789"),
    ]
    done = run_here(write_jsonl(tmp_path / "b.jsonl", later), "--out", out)
    assert ("late exam", "duplicate_text", "other") in query(out, DROPS)
    assert ("late article", "split_leak", "exam") in query(out, DROPS)
    assert "already published in train: 1, such as https://news.example/late exam" in done.stdout
    assert "mostly sentences of train: 1" in done.stdout

    exam = f"benchmarks.exam='{write_jsonl(tmp_path / 'exam.jsonl', later[:1])}'"
    run_here(tmp_path / "a.jsonl", tmp_path / "b.jsonl", "--out", out, "--set", exam, "--rebuild")
    either = "SELECT id, split FROM documents WHERE id IN ('late exam', 'other')"
    assert query(out, either) == [("late exam", "test")]


def test_no_held_out_document_is_mostly_sentences_of_train(build, tmp_path):
    rows = [article(f"story {n}", None, *((n, at) for at in range(8))) for n in range(40)]
    rows += [article(f"digest {n}", None, (n, 0), (n + 1, 0), ("own", n)) for n in range(39)]
    source, shares = write_jsonl(tmp_path / "a.jsonl", rows), ("--set", "split.val=0.3")

    def leaks(out):
        texts = query(out, "SELECT split, string_split(text[:-2], '. ') FROM documents")
        train = {each for split, own in texts if split == "train" for each in own}
        held_out = [own for split, own in texts if split != "train"]
        return sum(2 * len(train.intersection(own)) > len(own) for own in held_out)

    without, _ = build(source, *shares, "--set", "dedupe.sentence_leaks=false")
    out, _ = build(source, *shares)
    assert leaks(out) == 0 < leaks(without) == len(query(out, DROPS))
