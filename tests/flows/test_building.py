import subprocess
import sys

import pytest

from newsmill.flows import build
from newsmill.transforms.errors import InputError
from support import query, story, write_jsonl

SCRIPT = """
from pathlib import Path
from newsmill.flows import build

print("the script runs")
settings = {"filters": {"second": "id = '2'"}, "signals.size": "noisy:size"}
summary = build(Path("a.jsonl"), "corpus", settings, tokenizer=%r, workers=1, prefect=False)
print(summary.published, summary.version, summary.rows_in, summary.documents, summary.dropped)
print(summary)
"""


@pytest.mark.slow
def test_a_script_without_a_main_guard_gets_the_summary(model_file, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [story(1), story(2)])
    (tmp_path / "noisy.py").write_text("print('imported')\nsize = len\n")
    (tmp_path / "script.py").write_text(SCRIPT % str(model_file))
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    lines = ["the script runs", "True 1 2 1 {'filtered': 1}", "Rows"]
    assert done.stdout.splitlines()[:3] == lines, done.stderr
    assert "tokenize: done" in done.stderr
    assert query(tmp_path / "corpus", "SELECT id, size = n_chars FROM documents") == [("1", True)]


@pytest.mark.slow
def test_bad_input_raises_its_cause(tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", [story(1)])
    with pytest.raises(InputError, match=r"Did you mean split\.val"):
        build(source, tmp_path / "out", {"split": {"vall": 0.1}})
    with pytest.raises(InputError, match="must be paths, not None"):
        build(None, tmp_path / "out")
    with pytest.raises(InputError, match="The columns are"):
        build([source], tmp_path / "out", {"filters": {"short": "n_char < 9"}})
