import json
import re
import shutil
from pathlib import Path

import pytest
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.loanwords import Loanwords
from others_tokenizers import BERT, GPT_2, command, edict_file, llama, llama_file, on_hub
from support import CHECKOUT, demo_rows, jsonl

pytestmark = pytest.mark.slow

SENTENCE = "りんごとオレンジとグレープを買いました。"
SHORT = " apple<jp1_token>と orange<jp3_token>と grape<jp3_token>を買いました。"
IDS = [24149, 128256, 19732, 19087, 128258, 19732, 52252, 128258, 30512, 107691, 16995, 79721, 1811]
FRUIT = "りんご\tapple\nオレンジ\torange\nグレープ\tgrape\nデータ\tdata\n"


def build(folder, tokenizer, words=FRUIT, text="グレープのデータを見た。", *more, status=0):
    (folder / "words.tsv").write_text(words)
    (folder / "text.txt").write_text(text)
    options = ("--on", folder / "text.txt", "--out", folder / "loanwords")
    dictionaries = ("--dictionary", folder / "words.tsv", *more)
    done = command("loanwords", "build", tokenizer, *options, *dictionaries, status=status)
    return folder / "loanwords", done


@pytest.fixture(scope="module")
def fruit(tmp_path_factory):
    folder, done = build(tmp_path_factory.mktemp("fruit"), llama_file())
    assert "save nothing: データ\n" in done.stderr
    return folder


def test_the_fruit_sentence_goes_from_16_tokens_to_13(fruit):
    loanwords = Loanwords(fruit)
    assert len(llama().encode(SENTENCE)) == 16
    assert loanwords.apply(SENTENCE) == SHORT
    assert loanwords.encode(SENTENCE) == IDS
    assert loanwords.decode(IDS) == SENTENCE


def test_transformers_gives_our_ids_and_llamas_own(fruit):
    from llama_models.llama3.tokenizer import Tokenizer
    from transformers import AutoTokenizer

    loaded = AutoTokenizer.from_pretrained(fruit)
    assert loaded.encode(SHORT) == IDS
    assert loaded.decode([128000, *IDS], skip_special_tokens=True) == SHORT
    for row in demo_rows():
        text = row["content"] or ""
        assert loaded.encode(text) == llama().encode(text)
    special = Tokenizer.get_instance().special_tokens
    assert loaded.convert_tokens_to_ids([*special]) == [*special.values()]


def test_a_file_comes_back_byte_for_byte(fruit, tmp_path):
    text = f"\ufeff{SENTENCE}\r\n\r\n{SHORT}\u2028\0 no line end"
    (tmp_path / "in").write_bytes(text.encode())
    short = command("loanwords", "apply", fruit, tmp_path / "in").stdout
    assert short.startswith(f"\ufeff{SHORT}\r\n")
    assert command("loanwords", "restore", fruit, stdin=short).stdout == text


def test_only_the_named_field_of_json_lines_changes(fruit):
    rows = [{"id": 2**70, "title": SENTENCE, "text": SENTENCE}, {"text": None}]
    short = command("loanwords", "apply", fruit, "--field", "text", stdin=jsonl(rows)).stdout
    assert json.loads(short.split("\n")[0]) == rows[0] | {"text": SHORT}
    back = command("loanwords", "restore", fruit, "--field", "text", stdin=short).stdout
    assert back.encode() == jsonl(rows)


def test_the_python_example_in_the_docs_runs(fruit, monkeypatch):
    monkeypatch.chdir(fruit.parent)
    page = (CHECKOUT / "docs" / "loanwords.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    assert names["ids"] == IDS


def test_the_users_words_decide_over_edict_and_the_saving_is_measured(tmp_path):
    text = "".join(f"クラウドとグレープとオレンジとマンションが{n}個。\n" for n in range(200))
    more = (edict_file(), "--katakana-only", "--format", "json")
    folder, done = build(tmp_path, on_hub(GPT_2), "クラウド\tcloud\nオレンジ\n", text, *more)
    short = Loanwords(folder).apply("クラウドとグレープとオレンジとマンション")
    assert short == " cloud<jp3_token>と grape<jp3_token>とオレンジとマンション"
    assert (
        json.loads((folder / "tokenizer_config.json").read_text())["eos_token"] == "<|endoftext|>"
    )
    assert "Electronic Dictionary Research" in (folder / "loanwords.tsv").read_text()
    assert 0 < done.rows[0]["texts"] < 40 and done.rows[0]["percent_saved"] > 3


def test_a_sentencepiece_model_is_extended_and_keeps_its_ids(tmp_path, model_file):
    folder, _ = build(tmp_path, model_file, "蜜柑\tthe\n")
    old, new = (
        SentencePieceProcessor(str(each / "tokenizer.model"))
        for each in (model_file.parent, folder)
    )
    assert len(new) == len(old) + 3 and new.Encode(SENTENCE) == old.Encode(SENTENCE)
    loanwords = Loanwords(folder)
    # The model drops a space at the start, which the first word would need.
    short = loanwords.apply("蜜柑と蜜柑")
    assert short == "蜜柑と the<jp2_token>"
    assert loanwords.restore(new.Decode(new.Encode(short))) == "蜜柑と蜜柑"


def test_a_tokenizer_that_cannot_give_the_text_back_is_refused(tmp_path):
    folder, done = build(tmp_path, on_hub(BERT), status=2)
    assert "No word saves tokens" in done.stderr and not folder.exists()


@pytest.mark.parametrize(
    ("words", "text", "message"),
    [
        ("# none\n", "猫がいる", "no word in"),
        (FRUIT, "Only English is written in this file.", "no Japanese text"),
        (
            "".join(f"{word}\tapple\n" for word in ("りんご", "リンゴ", "林檎", "アップル")),
            "猫がいる",
            "Three markers",
        ),
    ],
)
def test_refusals(tmp_path, model_file, words, text, message):
    assert message in build(tmp_path, model_file, words, text, status=2)[1].stderr


def test_a_dictionary_is_never_overwritten(tmp_path, fruit, model_file):
    (tmp_path / "loanwords").mkdir()
    kept = Path(shutil.copy(fruit / "loanwords.tsv", tmp_path / "loanwords"))
    assert "is in use" in build(tmp_path, model_file, status=2)[1].stderr
    assert kept.read_bytes() == (fruit / "loanwords.tsv").read_bytes()


def test_a_dictionary_edited_into_ambiguity_is_refused(tmp_path):
    (tmp_path / "loanwords.tsv").write_text("りんご\tapple\tjp1\n林檎\tapple\tjp1\n")
    assert "was edited" in command("loanwords", "restore", tmp_path, status=2).stderr
