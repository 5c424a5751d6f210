import shutil

import pytest

from damage import snapshot
from support import CHECKOUT, here, prose, query, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]

QUIZ, EXAM = prose("quiz", 150), prose("exam", 60, "あいうえおかきくけこ山川海空")


def quoting(name, item, **fields):
    return story(name, **{"content": f"{prose(name)} {item.upper()}", "split": "train"} | fields)


ROWS = [
    quoting("quiz", QUIZ),
    quoting("exam", EXAM),
    quoting("exam", EXAM, id="exam copy", link="https://other.example/1", title="Exam"),
    story("plain", split="train"),
    story("held out", content=f"{prose('held out')} {QUIZ}", split="val"),
]


def add(out, rows, *options, status=0):
    source = write_jsonl(out.with_name("rows.jsonl"), rows)
    return run_here(source, "--out", out, *options, status=status)


def named(name, folder, *items):
    (path := folder / f"{name}.txt").write_text("\n".join(items))
    return "--set", f"benchmarks.{name}='{path}'"


def taken(out):
    return query(out, "SELECT id, detail FROM dropped WHERE reason = 'benchmark' ORDER BY id")


def kept(out):
    return {name for (name,) in query(out, "SELECT id FROM documents")}


@pytest.fixture(scope="module")
def original(model_file, tmp_path_factory):
    """Its benchmark's file is gone."""
    out = (folder := tmp_path_factory.mktemp("benchmarks")) / "corpus"
    add(out, ROWS, "--tokenizer", model_file, *named("quiz", folder, "Too short.", QUIZ))
    (folder / "quiz.txt").unlink()
    return out


@pytest.fixture
def out(original, tmp_path):
    return shutil.copytree(original, tmp_path / "corpus")


def test_a_train_article_with_an_item_is_dropped_with_evidence(original):
    assert taken(original) == [("quiz", "quiz")]
    assert kept(original) == {"exam", "plain", "held out"}
    told = here("explain", original, "quiz").stdout
    assert f"100% of quiz, quiz.txt, line 2: {QUIZ[:40]}" in told
    assert "quiz" in here("stats", original, "benchmarks").stdout
    assert "benchmark (quiz)" in (original / "report.md").read_text()


def test_a_benchmark_is_added_without_sources_and_remembered(out, tmp_path):
    exam, before = named("exam", tmp_path, EXAM), snapshot(out)
    assert "Takes 1 document" in run_here("--out", out, *exam, "--dry-run").stdout
    assert snapshot(out) == before

    assert "Takes 1 document" in run_here("--out", out, *exam).stderr
    assert taken(out) == [("exam", "exam"), ("exam copy", "exam"), ("quiz", "quiz")]
    assert query(out, "SELECT sum(kept), sum(dropped) FROM runs") == [(2, 3)]
    assert "benchmark" in here("diff", f"{out}@1", out).stdout
    here("verify", out)

    (tmp_path / "exam.txt").unlink()
    here("prune", out)
    later = [quoting("later exam", EXAM), quoting("later quiz", QUIZ), story("later")]
    add(out, later, *exam)
    assert kept(out) == {"plain", "held out", "later"}

    add(out, ROWS + later, "--rebuild", "--set", 'benchmarks.quiz=""')
    assert {name for _, name in taken(out)} == {"exam"}
    assert kept(out) == {"plain", "held out", "later", "quiz", "later quiz"}


def test_another_file_adds_to_the_items_of_one_that_is_gone(original, out, tmp_path):
    (more := tmp_path / "more.txt").write_text(EXAM)
    setting = f"benchmarks.quiz=['{original.with_name('quiz.txt')}', '{more}']"
    add(out, [quoting("later", QUIZ)], "--set", setting)
    assert kept(out) == {"plain", "held out"}


def test_undoing_a_removal_brings_no_item_back(out, tmp_path):
    here("remove", out, "exam")
    run_here("--out", out, *named("exam", tmp_path, EXAM))
    here("remove", out, "--undo", 2)
    assert kept(out) == {"plain", "held out"}
    here("verify", out)


def test_a_corpus_of_the_first_release_takes_a_benchmark(tmp_path):
    out = shutil.copytree(CHECKOUT / "tests" / "stored" / "format-1", tmp_path / "corpus")
    longest = "SELECT id, text FROM documents WHERE split = 'train' ORDER BY n_chars DESC LIMIT 1"
    [(name, text)], before = query(out, longest), kept(out)
    run_here("--out", out, *named("quiz", tmp_path, text.replace("\n", " ")))
    assert kept(out) == before - {name}
    here("verify", out)


def test_a_benchmark_that_would_keep_nothing_out_is_refused(out, tmp_path):
    before = snapshot(out)
    for setting, cause in [
        (("--set", f"benchmarks.exam='{tmp_path}/typo*.txt'"), "benchmarks.exam: "),
        (named("exam", tmp_path, "Too short."), "no item to look for"),
        (("--set", "benchmarks.exam='postgresql://ann:secret@localhost/quiz'"), "takes files"),
    ]:
        told = run_here("--out", out, *setting, status=2).stderr
        assert cause in told and "secret" not in told
    assert snapshot(out) == before
