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


def test_the_advice_on_chat_templates_and_on_a_models_config_holds(
    corpus, model_file, tmp_path, capsys
):
    export(str(corpus), str(tmp_path))
    advice, model = capsys.readouterr().err, SentencePieceProcessor(str(model_file))
    assert 'tokenizer_kwargs={"split_special_tokens": False}' in advice and "qwen2" in advice
    chat = exporting.load_exported(str(tmp_path)).apply_chat_template(
        [{"role": "user", "content": "Hello"}],
        chat_template="<s>{{ messages[0].content }}</s>",
        tokenizer_kwargs={"split_special_tokens": False},
    )
    assert chat["input_ids"] == [model.bos_id(), *model.encode("Hello"), model.eos_id()]

    (tmp_path / "config.json").write_text('{"model_type": "qwen2"}')
    with pytest.raises(
        NewsmillError, match=r"(?s)config.json .* Qwen2Tok.*PreTrainedTokenizerFast"
    ):
        export(str(corpus), str(tmp_path))
    from transformers import PreTrainedTokenizerFast

    text, direct = "ｶﾞｿﾘﾝ <s> costs\n 12 €", PreTrainedTokenizerFast.from_pretrained(tmp_path)
    assert direct.encode(text) == model.encode(text)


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
