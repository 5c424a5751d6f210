"""Masks and the data card, in a corpus whose rows have personal data in every place."""

import gzip
import json
import re
import shutil
import tomllib

import pyarrow.parquet as pq
import pytest
import yaml

from damage import tallies_as_text
from newsmill.transforms.corpus.manifest import read_manifest
from support import CHECKOUT, contents, here, jsonl, prose, query, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]

EMAIL, PHONE = "zugzwang@news.example", "030 23125123"
SECRET = f"zugzwang|{PHONE[4:]}(?!x)"
FEED = "https://ann:hunter2@news.example/rss?key=sesame"
ROWS = [
    story("title", title=f"Write to {EMAIL}", link=f"https://news.example/{PHONE[4:]}x"),
    story("markup", content=f"<p>{prose(1)} <a href='mailto:{EMAIL}'>Mail</a> us.</p>"),
    story("escaped", content=f"<p>{prose(2)} Ask zugzwang&#64;<b>news</b>.example today.</p>"),
    story("hidden", content=f"<p>{prose(4)}</p><p hidden>{PHONE.replace(' ', '&nbsp;')}</p>"),
    story("repeated", description=f"Call {PHONE} now.", content=f"Call {PHONE} now. {prose(3)}"),
    story("short", title="", content=f"Call {PHONE}."),
    story("dated", published=f"ask {EMAIL}"),
    *(story(n, content=f"{prose(n)}\nSend your tips to {EMAIL}") for n in range(10, 130)),
]
ROWS = [row | {"feed": FEED, "published": row.get("published", "2026-03-01")} for row in ROWS]
ITEM = f"{prose('item', 150)} {EMAIL}"
SETTINGS = ("--set", 'filters.short="n_chars < 20"', "--set", "split.val=0.2")


def run(folder, *options):
    source = folder / "rows.jsonl"
    rows = jsonl([*ROWS, story("quiz", content=ITEM, split="train")])
    source.write_bytes(rows + f'{{"title": "Broken, ask {EMAIL} \n'.encode())
    (folder / "quiz.txt").write_text(ITEM)
    quiz = f"benchmarks.quiz='{folder}/quiz.txt'"
    run_here(source, "--out", folder / "corpus", "--set", quiz, *options)
    return folder / "corpus"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    sizes = "tokenizer.vocab_sizes=[400]"
    return run(tmp_path_factory.mktemp("publishable"), *SETTINGS, "--set", sizes)


def readable(path):
    if path.suffix == ".parquet":
        return str(pq.read_table(path, partitioning=None).to_pylist())
    if path.suffix == ".zip":
        return tallies_as_text(path)
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return data.decode(errors="replace")


def test_no_file_has_a_value(out):
    files = {str(path.relative_to(out)): readable(path) for path in out.rglob("*.*")}
    assert [name for name, text in files.items() if re.search(SECRET, text)] == []
    with_masks = {name.split("/")[0] for name, text in files.items() if "[EMAIL]" in text}
    assert with_masks >= {"documents", "dropped", "boilerplate", "stripped", "benchmarks"}
    [(title, link)] = query(out, "SELECT title, link FROM documents WHERE id = 'title'")
    assert (title, link) == ("Write to [EMAIL]", ROWS[0]["link"])


def test_masks_are_counted_where_they_stay(out):
    counts = json.loads(here("stats", out, "masks", "--format", "json").stdout)
    assert {(row["kind"], row["lang"], row["feed"], row["masks"]) for row in counts} == {
        ("email", "en", FEED, 2),
        ("phone", "en", FEED, 1),
    }
    assert "## Personal data" in (out / "report.md").read_text()


def test_an_older_corpus_is_masked_from_its_rebuild_on(tmp_path):
    stored = CHECKOUT / "tests" / "stored"
    out = shutil.copytree(stored / "format-1", tmp_path / "corpus")
    sources = stored / "articles.jsonl", write_jsonl(tmp_path / "new.jsonl", ROWS[:1])
    title = "SELECT title FROM documents WHERE id = 'title'"
    assert "privacy.mask" in run_here(*sources, "--out", out).stdout
    assert query(out, title) == [(f"Write to {EMAIL}",)]
    assert "Nothing is masked" in (out / "card.md").read_text()
    assert "until newsmill prune" in run_here(*sources, "--out", out, "--rebuild").stdout
    assert query(out, title) == [("Write to [EMAIL]",)]


def test_the_card_has_the_facts_and_nothing_private(out):
    card, manifest = (out / "card.md").read_text(), read_manifest(str(out))
    assert yaml.safe_load(card.split("---\n")[1])["language"] == ["en"]
    facts = [manifest.tokenizer.model.sha256, manifest.benchmarks[0].sha256, "2026-03-01"]
    facts += ["https://news.example/rss", "n_chars < 20", f"{manifest.n_tokens:,}", "[PHONE]"]
    assert [fact for fact in facts if fact not in card] == []
    texts = [text[-40:] for (text,) in query(out, "SELECT text FROM documents")]
    private = [str(out.parent), "hunter2", "sesame", ITEM[:40], "Send your tips", *texts]
    assert [each for each in private if each in card] == []


def test_the_cards_settings_repeat_the_run(out, tmp_path):
    [settings] = re.findall(r"(?s)```toml\n(.*)```", (out / "card.md").read_text())
    (tmp_path / "card.toml").write_text(settings)
    assert contents(run(tmp_path, "--config", tmp_path / "card.toml")) == contents(out)


def test_the_card_says_which_settings_it_has_cut(build, tmp_path):
    source, pattern = write_jsonl(tmp_path / "a.jsonl", ROWS[:3]), r"https://(?:www\.)?t\.co/\w+"
    mine = "filters.mine=\"feed = '/scratch/ann/feed.xml'\""
    out, _ = build(source, "--set", mine, "--set", f"cleaning.remove=[{{pattern='{pattern}'}}]")
    card = (out / "card.md").read_text()
    [settings] = re.findall(r"(?s)```toml\n(.*)```", card)
    assert tomllib.loads(settings)["cleaning"]["remove"][0]["pattern"] == pattern
    assert "scratch" not in card and "before a run: filters.mine\n" in settings


def test_the_card_follows_a_removal_and_goes_with_exports(out, tmp_path):
    out = shutil.copytree(out, tmp_path / "corpus")
    here("remove", out, "markup", "--reason", "Ann Lee asked")
    card = (out / "card.md").read_text()
    assert "withheld" in card and "Ann Lee" not in card
    for format in ("nanogpt", "parquet"):
        here("export", out, "--format", format, "--to", tmp_path / format)
        assert (tmp_path / format / "card.md").read_text() == card
    assert "## Benchmarks" in (tmp_path / "parquet" / "README.md").read_text()
