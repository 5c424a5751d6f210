import io
import json
import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser
from sentencepiece import SentencePieceTrainer

from newsmill.transforms.corpus.named import NamedCorpus
from newsmill.transforms.tools.trial import training
from newsmill.transforms.tools.trial.batches import batches_of
from newsmill.transforms.tools.trial.held_out import held_out
from newsmill.transforms.tools.trial.presets import PresetName, preset_named
from newsmill.transforms.tools.trial.variants import variants_of
from support import here, query, run_here, write_jsonl

pytestmark = pytest.mark.slow

WORDS = "the of and to in is that for on with as by at from it was are be has not".split()  # noqa: SIM905
TINY = preset_named(PresetName.TINY, None, 384)


def chain(seed, length=90):
    """Words of which each is followed by one of three others."""
    draw, at = random.Random(seed), 0
    return [WORDS[at := (7 * at + draw.choice((1, 5, 12))) % len(WORDS)] for _ in range(length)]


def article(number, words, split):
    return {"link": f"https://a.example/{number}", "lang": "en", "split": split} | {
        "content": " ".join(words) + "."
    }


def built(folder, model_file, rows):
    source = write_jsonl(folder.with_suffix(".jsonl"), rows)
    off = ["boilerplate.remove=false", "dedupe.near=false", "dedupe.leaks=false"]
    settings = [each for setting in off for each in ("--set", setting)]
    run_here(source, "--out", folder, "--tokenizer", model_file, *settings)
    return folder


def model_of(path, sentences, **options):
    written = io.BytesIO()
    SentencePieceTrainer.Train(
        sentence_iterator=iter(sentences), model_writer=written, minloglevel=2, **options
    )
    path.write_bytes(written.getvalue())
    return path


@pytest.fixture(scope="module")
def orderly(tmp_path_factory, warm_workers):
    """With a piece for each word, and few others, so that a model learns it in a second."""
    folder, sentences = tmp_path_factory.mktemp("trial"), [" ".join(WORDS) + "."]
    model = model_of(folder / "words.model", sentences, model_type="bpe", vocab_size=64)
    rows = [article(n, chain(n), "val" if n < 20 else "train") for n in range(600)]
    return built(folder / "orderly", model, rows)


@pytest.fixture(scope="module")
def shuffled(orderly):
    """The same with shuffled words. Its train has three of the other's val, each another way."""
    words = [random.Random(n).sample(chain(n), 90) for n in range(600)]
    rows = [article(n, words[n], "val" if 0 < n < 20 else "train") for n in range(600)]
    rows += [article(600, chain(1), "train"), article(601, ["Also.", *chain(2)], "train")]
    return built(orderly.with_name("shuffled"), orderly.with_name("words.model"), rows)


@pytest.fixture
def trained(monkeypatch):
    """The variant of each training that really runs."""
    names = []

    def noted(variant, *others):
        names.append(variant.name)
        return batches_of(variant, *others)

    monkeypatch.setattr(training, "batches_of", noted)
    monkeypatch.setattr(training, "_SECONDS_OF_TIMING", 0.01)
    return names


def trial(corpus, *arguments, status=0):
    return here("trial", corpus, "--preset", "tiny", "--model-width", 32, *arguments, status=status)


def scores(done, text="val"):
    rows = json.loads(done.stdout)
    return {row["variant"]: row for row in rows if (row["text"], row["lang"]) == (text, "all")}


def test_shuffled_words_are_worse_and_the_same_text_cannot_be_told(orderly, shuffled, trained):
    before = {path: path.read_bytes() for path in orderly.rglob("*") if path.is_file()}
    variants = ["--against", shuffled, "--where", "n_chars > 0", "--where", "doc_id >= '1'"]
    done = trial(orderly, *variants, "--tokens", "30k", "--format", "json")
    baseline, *others = scores(done).values()
    assert [each["verdict"] for each in others] == ["cannot tell", "cannot tell", "worse"]
    assert others[0]["by_seed"] == baseline["by_seed"] != others[1]["by_seed"]
    assert len(set(baseline["by_seed"])) == 3
    assert {(each["tokens"], each["texts"]) for each in (baseline, *others)} == {(30_000, 17)}
    assert "3 are left out" in " ".join(baseline["warnings"])
    assert "too small to mean anything" in done.stderr
    assert done.stderr.index("Training 9 models") < done.stderr.index("seed 0: started")
    assert len(trained) == 9

    table = trial(orderly, *variants, "--tokens", "30k").stdout
    assert f"corpus {shuffled}: worse, at +" in table and "as many tokens" in table
    assert "Warning: Of 20 texts" in table
    [between] = table.split("Between the variants")[1].split("\n\n")[0].splitlines()[3:]
    assert between.startswith("where doc_id >= '1'  where n_chars > 0")
    assert between.endswith("cannot tell")
    page = LexborHTMLParser((orderly / "trials/trial.html").read_text())
    assert len(page.css("#curves polyline")) == 2 * 4
    assert len(trained) == 9
    assert all(path.read_bytes() == content for path, content in before.items())
    here("verify", orderly)


def test_a_new_variant_or_text_costs_only_itself(corpus, tmp_path, trained):
    def run(*more):
        given = ["--out", tmp_path, "--tokens", 2500, "--seeds", 1, "--format", "json"]
        return trial(corpus, *given, *more)

    run("--dry-run")
    assert not trained and not list(tmp_path.iterdir())
    first = scores(run())["as it is"]
    [(leaked,)] = query(corpus, "SELECT max(text) FROM documents WHERE split = 'train'")
    lines = ["The ferry is late.", "", " ".join(leaked.split("\n")[1:]), "Café prices rose."]
    (file := tmp_path / "news.en.txt").write_text("\r\n".join(lines), "utf-8-sig")
    done = run("--tokenizer", "BPE-5k", "--where", "lang = 'ja'", "--on", file)
    assert trained == ["as it is", "where lang = 'ja'", "tokenizer BPE-5k"]
    assert scores(done)["as it is"]["seconds"] == first["seconds"]
    assert {each["bytes"] for each in scores(done, "files").values()} == {18 + 18}
    assert {row["lang"] for row in json.loads(done.stdout)} == {"all", "de", "en", "fr", "ja"}
    assert {row["verdict"] for row in json.loads(done.stdout)} == {None, "cannot tell"}

    for path in tmp_path.glob("*.npz"):
        data = bytearray(path.read_bytes())
        data[len(data) // 3] ^= 1
        path.write_bytes(data)
    assert scores(run())["as it is"]["by_seed"] == first["by_seed"]
    assert len(trained) == 4


@pytest.mark.parametrize("tokens", [1000, 30_001, 150_000])
def test_another_tokenizer_reads_the_loaders_very_text(corpus, monkeypatch, tokens):
    monkeypatch.setattr("newsmill.transforms.tools.loader.stream._WINDOW_TOKENS", 9000)
    baseline, other = variants_of(NamedCorpus.named(str(corpus)), [], ["bpe-5000"], [])
    assert not other.has_ids
    disguised = replace(other, encoding=replace(baseline.encoding, sha256="another"))
    stored, again, recoded = (
        np.array([pair[:2] for pair in batches_of(each, replace(TINY, tokens=tokens), 1).pairs])
        for each in (baseline, disguised, other)
    )
    assert np.array_equal(stored, again)

    def text(variant, batches):
        targets = batches[:, 1].ravel()
        return variant.encoding.pieces.Decode(targets[targets >= 0].tolist())

    one, two = sorted([text(baseline, stored), text(other, recoded)], key=len)
    assert two.startswith(one[:-1]) and len(two) - len(one) < 100


def test_a_tokenizer_that_loses_text_does_not_win(orderly, tmp_path, trained):
    options = {"model_type": "char", "normalization_rule_name": "identity", "eos_id": -1}
    lossy = model_of(tmp_path / "lossy.model", ["x"], **options)
    done = trial(orderly, "--tokenizer", lossy, "--tokens", 3000, "--format", "json")
    found = scores(done)[f"tokenizer {lossy}"]
    assert found["high"] < 0 and found["verdict"] == "cannot tell"
    assert "loses text" in done.stderr and "normalizes differently" in done.stderr
    assert "fewer bits loses more" in trial(orderly, "--tokenizer", lossy, "--tokens", 3000).stdout


def test_the_corpus_may_come_last_and_a_tokenizer_may_be_a_versions(orderly, trained, tmp_path):
    given = ["--preset", "tiny", "--dry-run", "--out", tmp_path, "--tokenizer", f"{orderly}@1"]
    assert "Training 3 models" in here("trial", *given, orderly).stderr


@pytest.mark.parametrize("failure", ["CUDA out of memory.", "MPS backend out of memory (8 GB)"])
def test_a_model_that_does_not_fit_is_named(orderly, monkeypatch, tmp_path, failure):
    def fail(*arguments):
        raise RuntimeError(failure)

    monkeypatch.setattr(training.model, "losses", fail)
    assert "lower --model-width" in trial(orderly, "--out", tmp_path, status=1).stderr


def test_languages_weigh_as_in_the_whole_of_val(corpus):
    [val], _ = held_out(NamedCorpus.named(str(corpus)), [], [], 1000)
    weighted = val.weights * list(map(len, val.texts))
    stored = query(corpus, "SELECT lang, sum(n_chars) FROM documents WHERE split='val' GROUP BY 1")
    assert {lang: round(weighted[val.langs == lang].sum()) for lang, _ in stored} == dict(stored)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--where", "n_tokns > 3"], "n_tokns"),
        (["--where", "false"], "No document of train"),
        (["--tokenizer", "bpe-7000"], "bpe-4000, bpe-5000"),
        (["--tokenizer", __file__], "cannot be read as a SentencePiece model"),
        (["--against", "nowhere"], "holds no corpus"),
        (["--on", "nothing.txt"], "does not exist"),
        (["--tokens", "1,5M"], "such as 250M"),
        (["--out", f"{__file__}/below"], "--out"),
    ],
)
def test_bad_input_is_refused_before_any_training(corpus, trained, arguments, cause):
    assert cause in trial(corpus, *arguments, status=2).stderr
    assert not trained


def test_a_damaged_shard_reaches_no_model(orderly, tmp_path, trained):
    shutil.copytree(orderly, copy := tmp_path / "copy", ignore=shutil.ignore_patterns("trials"))
    data = bytearray((shard := next(copy.glob("shards/train/*/*"))).read_bytes())
    data[len(data) // 2] ^= 1
    shard.write_bytes(data)
    assert "damaged" in trial(copy, status=1).stderr
    assert not trained


def test_without_pytorch_the_extra_is_named(corpus, monkeypatch):
    monkeypatch.setattr("newsmill.transforms.base.extras.find_spec", lambda name: None)
    assert "'.[trial]'" in trial(corpus, status=2).stderr
