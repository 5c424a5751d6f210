import io
import subprocess
import sys

import pytest
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from newsmill.flows.commands.tokenizer_export import export
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.stages.tokenizer.huggingface import export as exporting
from newsmill.transforms.stages.tokenizer.huggingface import files
from support import query

WITHOUT_SENTENCEPIECE = """
import sys
sys.modules["sentencepiece"] = sys.modules["google.protobuf"] = None
from transformers import AutoTokenizer
print(AutoTokenizer.from_pretrained(sys.argv[1]).encode(sys.argv[2]))
"""


@pytest.mark.slow
def test_the_folder_loads_without_sentencepiece(corpus, model_file, tmp_path, capsys):
    export(str(corpus), str(tmp_path))
    [(documents,)] = query(corpus, "SELECT count(*) FROM documents WHERE split = 'val'")
    assert f"on all {documents} val documents" in capsys.readouterr().out
    text = "ｶﾞｿﾘﾝ <s> costs\n 12 €"
    command = [sys.executable, "-c", WITHOUT_SENTENCEPIECE, tmp_path, text]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True)
    assert loaded.stdout.strip() == str(SentencePieceProcessor(str(model_file)).encode(text))


def test_a_difference_fails_for_bpe_and_names_its_rate(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "normalizer", lambda model: None)
    with pytest.raises(NewsmillError, match=r"differ .* val documents .*: 100%"):
        export(str(corpus), str(tmp_path))


def test_another_tokenizer_is_never_replaced(corpus, tmp_path):
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(InputError, match="different tokenizer"):
        export(str(corpus), str(tmp_path))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["{}"]


@pytest.mark.parametrize(
    "options",
    [
        {"model_type": "bpe"},
        {"model_type": "bpe", "normalization_rule_name": "identity", "add_dummy_prefix": False},
        {"model_type": "bpe", "split_by_whitespace": False, "byte_fallback": True},
    ],
)
def test_a_users_own_model_is_exported_too(texts, tmp_path, options):
    written = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts[::8]), model_writer=written, vocab_size=1000, **options
    )
    for name, data in files.tokenizer_files(written.getvalue()).items():
        (tmp_path / name).write_bytes(data)
    expected = SentencePieceProcessor(model_proto=written.getvalue()).encode(texts)
    assert exporting.load_exported(str(tmp_path))(texts)["input_ids"] == expected
