"""Each figure is held against SQL on the corpus, or against SentencePiece."""

import json
from collections import Counter
from copy import deepcopy
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sentencepiece import SentencePieceProcessor

from damage import forge_manifest
from newsmill.sql.report import page as kit
from newsmill.sql.report.contents import report_page
from newsmill.sql.report.facts.cleaning_cost import tokens_saved
from newsmill.sql.report.sections.languages import names, spread
from newsmill.transforms.corpus.manifest import Fit, read_manifest
from newsmill.transforms.corpus.tables import TABLES
from support import demo_rows, query


def write_manifest(root, manifest):
    forge_manifest(Path(root), manifest.model_dump(mode="json"))


@pytest.fixture(scope="module")
def model(model_file):
    return SentencePieceProcessor(model_proto=model_file.read_bytes())


@pytest.fixture(scope="module")
def comparison(corpus):
    return json.loads((corpus / read_manifest(str(corpus)).tokenizer.comparison.path).read_text())


def blocks(page, title, kind):
    (section,) = (each for each in page.sections if each.title == title)
    return [block for block in section.blocks if isinstance(block, kind)]


def column(page, title, name, first=None):
    """A column of the section's first table that has it, by the labels of its rows."""
    tables = blocks(page, title, kit.Table)
    table = next(t for t in tables if name in t.header and first in (None, t.header[0]))
    cells = {" ".join(r[: table.label_columns]): r[table.header.index(name)] for r in table.rows}
    return {label: number(cell) for label, cell in cells.items()}


def number(cell):
    try:
        return float(cell.replace(",", "").replace("−", "-").rstrip("%"))
    except ValueError:
        return cell


def by_language(corpus, figure, source="documents"):
    sql = f"SELECT coalesce(lang, 'all'), {figure} FROM {source} GROUP BY ROLLUP (lang)"
    return dict(query(corpus, sql))


def warnings(page):
    return " ".join("".join(each.text) for each in blocks(page, "Warnings", kit.Notice))


def test_the_choice_and_its_reason(page, comparison):
    (verdict,) = blocks(page, "Tokenizer", kit.Verdict)
    assert verdict.answer == f"Adopted: {comparison['adopted']}"
    assert comparison["reason"] in verdict.reasons[0]
    assert "fewer tokens" in verdict.reasons[1]
    assert "25% larger: 1.9M parameters against 1.5M" in verdict.reasons[1]


def test_a_rival_recipe_is_shown_with_its_straddling_and_its_pieces(copy, comparison):
    changed = deepcopy(comparison)
    changed["candidates"][1]["recipe"] = "word-aligned"
    changed["reason"] = "bpe-40000 is of no concern; " + changed["reason"]
    for each in changed["measures"]:
        if each["lang"] == "ja":
            each["straddling_tokens"] = each["tokens"] * (each["candidate"] == "bpe-4000")
    (copy / read_manifest(str(copy)).tokenizer.comparison.path).write_text(json.dumps(changed))
    write_manifest(str(copy), read_manifest(str(copy)))
    page = report_page(str(copy))
    why, trade = blocks(page, "Tokenizer", kit.Verdict)[0].reasons
    assert why == f"Why: {comparison['reason']}."
    assert trade.endswith("0% straddle words, against 100%.")
    straddling = column(page, "Candidates", "straddling")
    assert (straddling["ja bpe-4000"], straddling["en bpe-4000"]) == (100, "–")
    labels = [each.label for each in blocks(page, "Examples", kit.Tokens)]
    assert ["bpe-5000" in label for label in labels] == [False, True] * 8


def test_the_funnel_accounts_for_every_row(page, corpus):
    drops = dict(query(corpus, "SELECT '− ' || reason, count(*) FROM dropped GROUP BY ALL"))
    read = len(demo_rows())
    assert column(page, "Funnel", "all") == {
        "read": read,
        **drops,
        "kept": read - sum(drops.values()),
    }
    japanese = column(page, "Funnel", "ja")
    assert japanese["kept"] == by_language(corpus, "count(*)")["ja"]
    assert japanese["read"] == sum(row["lang"] == "ja" for row in demo_rows())


def test_the_sample_is_the_demos_train_and_val(page, corpus):
    for purpose, split in (("training", "train"), ("evaluation", "val")):
        for name, figure in (("articles", "count(*)"), ("characters", "sum(n_chars)")):
            expected = by_language(corpus, f"{figure} FILTER (split = '{split}')")
            assert column(page, "Sample", name, purpose) == expected


def test_characters_outside_the_alphabet(page, corpus, model):
    outside = Counter()
    for lang, text in query(corpus, "SELECT lang, text FROM documents"):
        outside[lang] += sum(model.PieceToId(c) == model.unk_id() for c in model.Normalize(text))
    assert column(page, "Training", "outside the alphabet") == outside
    assert outside["ja"] > 0


def test_candidates_show_what_the_comparison_decided_on(page, comparison):
    assert column(page, "Candidates", "estimated corpus tokens") == comparison["estimated_tokens"]
    assert column(page, "Candidates", "embedding parameters")["bpe-5000"] == 5000 * 384
    rates, fallback = (
        column(page, "Candidates", c) for c in ("characters a token", "byte fallback")
    )
    for each in comparison["measures"]:
        row = f"{each['lang']} {each['candidate']}"
        assert rates[row] == round(each["chars"] / each["tokens"], 3)
        assert fallback[row] == round(100 * each["byte_tokens"] / each["tokens"], 2)


def test_real_tokens(page, corpus):
    tokens = by_language(corpus, "sum(n_tokens)")
    assert column(page, "Tokens", "real tokens") == column(page, "Tokens", "tokens") == tokens
    assert column(page, "Tokens", "share")["ja"] == round(100 * tokens["ja"] / tokens["all"], 1)


def test_piece_use(page, corpus):
    uses = Counter(i for (ids,) in query(corpus, "SELECT input_ids FROM documents") for i in ids)
    vocab = query(corpus, "SELECT id, piece, kind FROM vocab")
    for row, kind in (("Latin", "latin"), ("kanji with kana", "kanji_kana"), ("bytes", "byte")):
        own = [uses[i] for i, _, each in vocab if each == kind]
        assert column(page, "Vocabulary", "pieces")[row] == len(own)
        assert column(page, "Vocabulary", "never used")[row] == own.count(0)
        assert column(page, "Vocabulary", "hardly used")[row] == sum(0 < n < 10 for n in own)
    *kinds, total = column(page, "Vocabulary", "pieces").values()
    assert sum(kinds) == total == len(vocab)

    unused = {piece for i, piece, _ in vocab if not uses[i]}
    assert {each.text for each in blocks(page, "Vocabulary", kit.Tokens)[0].tokens} < unused
    advice = blocks(page, "Vocabulary", kit.Note)[0].text[1].split('"')[1]
    assert {row[1] for row in query(corpus, advice)} == unused


def test_examples_are_held_out_text_in_the_models_pieces(page, corpus, model):
    examples = blocks(page, "Examples", kit.Tokens)
    assert Counter(each.lang for each in examples) == dict.fromkeys(("de", "en", "fr", "ja"), 2)
    val = query(corpus, "SELECT input_ids FROM documents WHERE split = 'val'")
    texts = [model.Decode(ids) for (ids,) in val]
    for example in examples:
        shown = model.Decode([model.PieceToId(token.text) for token in example.tokens])
        assert len(shown) > 15 and any(shown in text for text in texts)


def test_lengths(page, corpus):
    for name, figure in {
        "median": "quantile_disc(n_tokens, 0.5)",
        "90th percentile": "quantile_disc(n_tokens, 0.9)",
        "longest": "max(n_tokens)",
    }.items():
        assert column(page, "Document lengths", name) == by_language(corpus, figure)
    counts = blocks(page, "Document lengths", kit.Histograms)[0].counts
    expected = by_language(corpus, "count(*) FILTER (n_tokens BETWEEN 65 AND 128)")
    assert all(counts[lang][3] == expected[lang] for lang in counts)


def test_documents_that_exceed_a_window(copy):
    for shard in read_manifest(str(copy)).shards:
        table = pq.read_table(copy / shard.documents.path, partitioning=None)
        sizes = pa.array([512 + row % 2 * 512 for row in range(len(table))])
        table = table.set_column(table.column_names.index("n_tokens"), "n_tokens", sizes)
        pq.write_table(table, copy / shard.documents.path)
    write_manifest(str(copy), read_manifest(str(copy)))
    page = report_page(str(copy))
    long, count = (by_language(copy, f)["all"] for f in ("countif(n_tokens > 512)", "count(*)"))
    over = column(page, "Document lengths", "over 512")
    assert over["all"] == round(100 * long / count, 2)
    assert over["tokens cut off"] == round(100 * long / (count + long), 2)
    assert column(page, "Document lengths", "over 1,024")["all"] == 0


def test_the_demo_is_warned_of_its_size(page):
    for warning in ("Thin in the training sample", "evaluation set is small", "glitch tokens"):
        assert warning in warnings(page)
    assert "Thin in the corpus" not in warnings(page)


@pytest.mark.slow
def test_a_given_tokenizer_leaves_out_only_the_training(page, hostile_corpus):
    given = report_page(str(hostile_corpus))
    titles = [section.title for section in page.sections]
    titles.remove("Training")
    assert [section.title for section in given.sections] == titles
    assert "your own" in blocks(given, "Tokenizer", kit.Verdict)[0].answer
    assert "Measured on train" in warnings(given)
    assert "training sample" not in warnings(given)
    assert column(given, "Tokens", "error") == {"ja": 0, "all": 0}


def test_tokens_saved_are_those_of_encoding_both_texts(model):
    pairs = [
        (f"{row['title']}\n{row['description']}\n{row['content']}", row["content"])
        for row in demo_rows()
        if row.get("description") and row.get("content")
    ]
    assert len(pairs) > 50
    exact = sum(len(model.Encode(before)) - len(model.Encode(after)) for before, after in pairs)
    assert sum(tokens_saved(model, pairs)) == pytest.approx(exact, rel=0.005)


def test_the_samples_rate_is_scaled_to_all_that_was_removed(copy, model):
    before, after = '<p class="a">The night train</p>', "The night train"
    removed = {"markup_chars": 100 * (len(before) - len(after)), "repeated_chars": 5000}
    tables = {
        "cleaning": [{"lang": "en", "boilerplate_chars": 0, "run": r, **removed} for r in (1, 2)],
        "cleaning_samples": [{"lang": "en", "kind": "markup", "before": before, "after": after}],
    }
    schemas = dict(TABLES)
    for name, rows in tables.items():
        (file,) = read_manifest(str(copy)).tables[name]
        pq.write_table(pa.Table.from_pylist(rows, schemas[name]), copy / file.path)
    write_manifest(str(copy), read_manifest(str(copy)))
    page = report_page(str(copy))
    saved = len(model.Encode(before)) - len(model.Encode(after))
    assert column(page, "Funnel", "markup tokens")["en"] == 200 * saved
    # With no sample of its kind, removed text costs what kept text does.
    ordinary = by_language(copy, "sum(n_tokens) / sum(n_chars)")["en"]
    assert column(page, "Funnel", "repetition tokens")["en"] == round(10_000 * ordinary)


def with_later_runs(root, lang, *changes):
    """Pretend that the last of these runs brought the documents of one language."""
    manifest = read_manifest(str(root))
    for number, change in enumerate(changes, 2):
        manifest.runs.append(manifest.runs[0].model_copy(update={"run": number, **change}))
    for path in (root / each.documents.path for each in manifest.shards if each.lang == lang):
        table = pq.read_table(path, partitioning=None)
        runs = pa.repeat(pa.scalar(manifest.version, pa.int32()), len(table))
        pq.write_table(table.set_column(table.column_names.index("run"), "run", runs), path)
    write_manifest(str(root), manifest)
    return report_page(str(root))


def test_added_text_is_counted_once_and_not_held_against_the_estimate(copy, page):
    fit = {"ja": Fit(documents=7, chars=900, tokens=1000, byte_tokens=30)}
    added = {"kind": "add", "rows_in": 500, "already_seen": 480, "held_back": 13, "fit": fit}
    grown = with_later_runs(copy, "ja", added, added)
    assert blocks(grown, "Funnel", kit.BarChart)[0].bars[0].values == [len(demo_rows()) + 14]
    real, before = (column(each, "Tokens", "real tokens") for each in (grown, page))
    assert real["all"] == before["all"] - before["ja"]
    assert column(grown, "Drift", "documents")["ja all 2 runs"] == 14
    assert column(grown, "Drift", "characters a token")["ja all 2 runs"] == 0.9
    assert column(grown, "Drift", "byte fallback")["ja all 2 runs"] == 3


def test_a_rebuild_starts_the_funnel_anew(copy, page):
    rebuilt = with_later_runs(copy, "ja", {"kind": "rebuild", "rows_in": 400})
    assert blocks(rebuilt, "Funnel", kit.BarChart)[0].bars[0].values == [400]
    assert column(rebuilt, "Tokens", "error") == column(page, "Tokens", "error")


@pytest.mark.parametrize("count", [1, 8, 9, 40])
def test_any_number_of_languages_fits_the_colours(count):
    counts = {f"lang{n}": n + 1 for n in range(count)}
    assert len(names(list(counts))) == len(spread(counts, list(counts))) == min(count, 8)
    assert sum(spread(counts, list(counts))) == sum(counts.values())
