import re
import shlex
import shutil

import pytest

from offline import offline_datasets
from support import CHECKOUT, here, query

pytestmark = pytest.mark.slow


def test_the_training_page_runs(corpus, tmp_path, monkeypatch):
    shutil.copytree(corpus, tmp_path / "corpus")
    for shard in list(tmp_path.glob("corpus/shards/*/*/*.arrow")):
        shutil.copy(shard, shard.with_stem("superseded"))
    monkeypatch.chdir(tmp_path)
    offline_datasets(monkeypatch, tmp_path)
    names = {}
    page = (CHECKOUT / "docs/training.md").read_text()
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                here(*shlex.split(line.removeprefix("newsmill ")))

    def stored(columns, where):
        return sorted(query(corpus, f"SELECT {columns} FROM documents WHERE {where}"))

    for rows, split in [(names["table"].to_pylist(), "val"), (names["train"], "train")]:
        read = sorted((row["doc_id"], row["input_ids"]) for row in rows)
        assert read == stored("doc_id, input_ids", f"split = '{split}'")
    read = sorted((row["doc_id"], row["text"], row["published"]) for row in names["japanese"])
    assert read == stored("doc_id, text, published", "split = 'train' AND lang = 'ja'")
