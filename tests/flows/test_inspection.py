import pytest
from sentencepiece import SentencePieceProcessor

from others_tokenizers import BERT, command, llama_file, on_hub
from support import query

pytestmark = pytest.mark.slow

JSON = ("--format", "json")


def test_inspect_prints_a_table_or_rows():
    table = command("tokenizer", "inspect", llama_file(), "パーソナル\x1b[0m").stdout
    assert "38248  ãĥ¼ãĤ" in table and "cuts_character" in table and "\x1b" not in table
    assert "At 5: U+001B is invisible.\nThe text comes back exactly." in table
    rows = command("tokenizer", "inspect", llama_file(), "-", *JSON, stdin="パーソナル").rows
    assert [row["id"] for row in rows] == [80805, 38248, 121, 115307]
    assert rows[2] == {
        "id": 121,
        "piece": "½",
        "text": "\\xbd",
        "bytes": "bd",
        "start": 2,
        "end": 3,
        "flags": ["cuts_character"],
        "notes": [],
        "round_trip": True,
        "segmentation": 0,
    }


def test_inspect_says_where_a_text_changes(corpus):
    assert 'from 2 on, "Ｂ" becomes "B"' in command("tokenizer", "inspect", corpus, "a Ｂ").stdout
    assert "0 tokens" in command("tokenizer", "inspect", corpus, "").stdout


def test_inspect_draws_other_segmentations_of_the_same_text(corpus):
    text = "the market in the harbour opens on Sunday"
    rows = command(
        "tokenizer", "inspect", corpus, text, "--samples", 20, "--alpha", 0.4, *JSON
    ).rows
    drawn = [[row["text"] for row in rows if row["segmentation"] == n] for n in range(21)]
    assert {"".join(pieces) for pieces in drawn} == {" " + text}
    assert len(set(map(tuple, drawn))) > 1


def test_compare_takes_several_files_and_sets_baselines_beside(corpus, tmp_path):
    files = [tmp_path / "a.en.txt", tmp_path / "a.ja.txt"]
    files[0].write_text("<script>alert(1)</script> opens\n")
    files[1].write_text("朝市が開く\n")
    page = tmp_path / "page.html"
    options = ("--on", *files, "--parallel", *files, "--report", page)
    rows = command("tokenizer", "compare", corpus, *options, *JSON).rows
    names = [str(corpus), "bytes", "characters", "words"]
    assert [(row["lang"], row["tokenizer"]) for row in rows] == [
        (lang, name) for lang in ("en", "ja") for name in names
    ]
    assert rows[4]["cost_vs_english"] == rows[4]["tokens"] / rows[0]["tokens"]
    html = page.read_text()
    assert f"{rows[4]['chars_per_token']:.3f}" in html and "rest on only 1 text" in html
    assert "&lt;" in html and "<script>alert" not in html


def test_compare_on_a_corpus_has_a_table_for_each_language(corpus, tmp_path):
    report = ("--report", tmp_path / "page.md", "--max-chars", 2000)
    table = command("tokenizer", "compare", corpus, "--on", corpus, *report).stdout
    assert all(f"\n{lang}: " in table for lang in ("de", "en", "fr", "ja"))
    assert "## ja" in (tmp_path / "page.md").read_text()


def test_count_agrees_with_the_corpus(corpus):
    rows = command("tokenizer", "count", corpus, corpus, *JSON).rows
    counted = sorted((row["name"], row["characters"], row["tokens"]) for row in rows)
    assert counted == sorted(query(corpus, "SELECT doc_id, n_chars, n_tokens FROM documents"))


def test_count_fails_over_the_limit_and_names_the_texts(model_file, tmp_path):
    (tmp_path / "short.txt").write_text("a")
    (tmp_path / "long.txt").write_text(text := "the market opens\n" * 9)
    tokens = len(SentencePieceProcessor(str(model_file)).Encode(text))
    command("tokenizer", "count", model_file, tmp_path, "--limit", tokens)
    done = command(
        "tokenizer", "count", model_file, tmp_path, "--limit", tokens - 1, *JSON, status=1
    )
    assert [row["fits"] for row in done.rows] == [False, True]
    assert f"long.txt: {tokens}" in done.stderr and "short.txt" not in done.stderr
    command("tokenizer", "count", model_file, tmp_path, "--limit", tokens - 1, "--lines")


def test_the_limit_leaves_room_for_special_tokens():
    done = command(
        "tokenizer", "count", on_hub(BERT), "-", "--limit", 3, *JSON, stdin="a b", status=1
    )
    assert done.rows[0]["tokens"] == 2 and "standard input: 4" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("inspect", "\udcff"), "not valid Unicode"),
        (("compare",), "Name the texts"),
        (("compare", "--on", "-"), "no text in"),
        (("compare", "--on", "-", "--report", "page.pdf"), ".html or .md"),
        (("count", "missing.txt"), "missing.txt does not exist"),
    ],
)
def test_refusals(corpus, arguments, message):
    done = command("tokenizer", arguments[0], corpus, *arguments[1:], status=2)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize(
    "line",
    [
        "tokenizer inspect {address} text",
        "tokenizer count {model} {address}",
        "tokenizer compare {model} --parallel en=a.txt ja={address}",
        "tokenizer compare {model} --on a.txt --report {address}",
        "loanwords build {model} --dictionary a.txt --on a.txt --out {address}",
        "loanwords build {model} --dictionary {address} --on a.txt --out out",
        "loanwords restore {address}",
    ],
)
def test_an_address_is_refused_and_not_taken_for_a_path(model_file, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("蜜柑\tthe\n")
    names = {"model": model_file, "address": "s3://key:secret@bucket/page.md"}
    done = command(*(word.format(**names) for word in line.split()), status=2)
    assert "only local files" in done.stderr and "secret" not in done.stderr
    assert not done.stdout and [path.name for path in tmp_path.iterdir()] == ["a.txt"]
