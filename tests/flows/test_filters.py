"""The user's signals and filters, from the settings to the corpus, and what a dry run foresees."""

import json
import re
import shutil

import pytest

from damage import snapshot
from newsmill.transforms.corpus.manifest import read_manifest
from support import CHECKOUT, here, prose, query, run_here, story, write_jsonl

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_workers")]

SETTINGS = """
[signals]
n_prices = "price_rules:count_prices"

[filters]
prices = "n_prices > 2"
no_words = ""
"""
SHARED_SENTENCE = "The harbour master declined to comment on the matter when asked by this paper."
ROWS = [
    story("plain", content=f"{prose(1)} It is $5.\n{SHARED_SENTENCE}"),
    # The longer version under its link, which would displace it.
    story("plain", id="list", content=f"{prose(1)} It is $5.\n{SHARED_SENTENCE} $1 $2 $3"),
    story("quoting", content=f"{prose(2)}\n{SHARED_SENTENCE}"),
    story("alone", content=f"{prose(3)}\nRead more"),
    story("copy", title=story("alone")["title"], content=prose(3)),
    story("figures", title="12:30", content="3–1"),
    story("wall", title="Just a moment...", content="Enable JavaScript and cookies to continue"),
]


@pytest.fixture(scope="module")
def made(model_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("filters")
    (folder / "price_rules.py").write_text("def count_prices(text):\n    return text.count('$')\n")
    (folder / "settings.toml").write_text(SETTINGS)
    source = write_jsonl(folder / "a.jsonl", [row | {"split": "train"} for row in ROWS])
    arguments = "--out", folder / "corpus", "--config", folder / "settings.toml"
    run_here(source, *arguments, "--tokenizer", model_file)
    return folder / "corpus", arguments


def test_a_filtered_copy_displaces_no_good_one(made):
    drops = "SELECT id, detail, split_part(evidence, ';', 1) FROM dropped WHERE reason = 'filtered'"
    assert sorted(query(made[0], drops)) == [
        ("list", "prices", "n_prices = 4.0"),
        ("wall", "wall", "is_wall = true"),
    ]
    kept = dict(query(made[0], "SELECT id, n_prices FROM documents"))
    assert (kept["plain"], kept["figures"]) == (1, 0)


def test_the_signals_that_need_the_whole_corpus(made):
    found = query(made[0], "SELECT id, reused_share, n_copies, strlen(text) FROM documents")
    for name, reused, copies, size in found:
        shared = len(SHARED_SENTENCE) / size if name in ("plain", "quoting") else 0
        assert (reused, copies) == (pytest.approx(shared, abs=0.02), name in ("alone", "copy"))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('filters.short="n_char < 80"', "The columns are: doc_id, .*is_cut"),
        ('filters.short="n_tokens < 80"', "known only after filtering"),
        ('filters.garbeld=""', "no such filter to switch off"),
        ('filters.empty="true"', "a drop's reason"),
        ('signals.is_cut="os.path:getsize"', "has a column of that name"),
        ('signals.size="nowhere:size"', "nowhere"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_work(made, tmp_path, setting, cause):
    source = made[0].with_name("a.jsonl")
    done = run_here(source, "--out", tmp_path / "new", "--set", setting, status=2)
    assert re.search(cause, done.stderr) and "started" not in done.stderr


def test_a_later_run_needs_the_code_named_and_refuses_another_filter(made):
    source = made[0].with_name("a.jsonl")
    assert "signals.n_prices" in run_here(source, "--out", made[0], status=2).stderr
    refusal = run_here(source, *made[1], "--set", 'filters.prices="false"', status=2).stderr
    assert "pass --rebuild" in refusal


def forecast(*arguments):
    """What a dry run prints, and its documents and tokens afterwards."""
    shown = here("run", *arguments, "--dry-run").stdout
    cells = re.search(r"^all .*", shown, re.MULTILINE)[0].replace(",", "").split()
    return shown, (int(cells[2]), int(cells[5]))


def test_a_dry_run_foresees_what_a_rebuild_does(made, tmp_path):
    out, before = shutil.copytree(made[0], tmp_path / "corpus"), snapshot(made[0])
    changed = ["--set", 'filters.short="n_chars < 80"', "--set", 'filters.prices="n_prices > 0"']
    changed += ["--set", "cleaning.remove=[{pattern='The harbour.*'}]"]
    shown, expected = forecast(*made[1], *changed)
    assert "Dropped as filtered (short): about 1 " in shown and "news.example/figures" in shown
    assert "Changed by the rule remove The harbour.*: about 1 " in shown
    assert "No longer dropped" not in shown
    assert snapshot(made[0]) == before

    run_here(made[0].with_name("a.jsonl"), *made[1], *changed, "--out", out, "--rebuild")
    assert [expected] == query(out, "SELECT count(*), sum(n_tokens) FROM documents")
    diff = here("diff", f"{out}@1", out).stdout
    assert "Setting filters.short: None -> 'n_chars < 80'" in diff
    assert "Gone, filtered (short): 1 document" in diff and "Changed, text: 1 document" in diff
    assert re.search(r"\n    - ….*The harbour.*\n    \+ …", diff)


def test_a_dry_run_says_what_would_return_and_what_it_cannot_know(made):
    changed = ["--set", 'filters.wall=""', "--set", 'boilerplate.keep=["Read more"]']
    shown, (documents, _) = forecast(*made[1], *changed, "--set", "boilerplate.min_count=3")
    assert documents == read_manifest(str(made[0])).n_documents + 1
    assert "No longer dropped as filtered (wall): about 1, such as" in shown
    for condition, count in (("n_prices > 4", "about 1"), ("n_prices > 4 OR is_cut", "up to 1")):
        looser = forecast(*made[1], "--set", f'filters.prices="{condition}"')[0]
        assert f"No longer dropped as filtered (prices): {count}," in looser
    assert "left out: boilerplate.min_count." in shown


def test_an_older_corpus_gets_its_signals_without_its_sources(tmp_path):
    out = shutil.copytree(CHECKOUT / "tests/stored/format-1", tmp_path / "corpus")
    old = "SELECT doc_id, text, input_ids, run FROM documents ORDER BY doc_id"
    before, ids = query(out, old), [shard.ids for shard in read_manifest(str(out)).shards]
    assert "--remeasure" in here("stats", out, "quality", status=2).stderr
    assert "--remeasure" in here("remove", out, "--where", "is_cut", status=2).stderr
    assert forecast("--out", out, "--set", 'filters.short="n_chars < 30"')[1][0] == len(before) - 1

    run_here("--out", out, "--remeasure")
    assert query(out, old) == before
    assert [shard.ids for shard in read_manifest(str(out)).shards] == ids
    signals = "SELECT has_body, lang_score > 0.5, n_copies, furniture_share FROM documents"
    assert query(out, f"{signals} WHERE id = '2'") == [(True, True, 1, None)]
    assert "the same documents" in here("diff", f"{out}@2", out).stdout

    wall = story("wall", title="404 Not Found", content="")
    run_here(write_jsonl(tmp_path / "a.jsonl", [wall]), "--out", out)
    assert query(out, "SELECT is_wall FROM documents WHERE id = 'wall'") == [(True,)]
    assert json.loads(here("stats", out, "quality", "--format", "json").stdout)
    here("verify", out)
