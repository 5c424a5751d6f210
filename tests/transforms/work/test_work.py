import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.part_files import FINISHED, LABELS, TEXTS, NewPart, by_language
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.tables import WorkTable

# A language, a split, whether finishing changes the text, and whether the article is kept.
FATES = st.tuples(
    st.sampled_from(["en", "ja", "de"]), st.sampled_from(["train", "val"]), *[st.booleans()] * 2
)
COLUMNS = ["lang", "split", "text", "row_id"]


@settings(max_examples=60)
@given(st.lists(st.lists(FATES, min_size=1, max_size=8), min_size=1, max_size=3), st.randoms())
def test_fetching_by_row_id_gives_those_articles(tmp_path_factory, fates, chance):
    folder = tmp_path_factory.mktemp("parts")
    drafts, finished = WorkTable(f"{folder}/a", LABELS), WorkTable(f"{folder}/b", FINISHED)
    raw = WorkTable(f"{folder}/c", TEXTS)
    by_number, expected = {}, set()
    for part, rows in enumerate(fates):
        langs, splits, changed, kept = zip(*rows, strict=True)
        texts = [f"{part}-{at}" for at in range(len(rows))]
        later = [f"{text}!" if each else None for text, each in zip(texts, changed, strict=True)]
        batches = by_language(first := pa.table({"lang": langs, "text": texts}))
        drafts.write(part, first, batches)
        raw.write(part, first, batches)
        finished.write(part, pa.table({"split": splits, "text": later, "is_kept": kept}), batches)
        by_number[part] = NewPart(part, len(rows), 0, drafts, raw, finished)
        expected |= {
            (langs[at], splits[at], later[at] or texts[at]) for at in np.flatnonzero(kept).tolist()
        }
    parts = Parts(by_number)
    stored = [row for part in by_number for row in parts.read(part, COLUMNS).to_pylist()]
    assert sorted((row["lang"], row["split"], row["text"]) for row in stored) == sorted(expected)

    wanted = chance.sample(stored, len(stored) // 2)
    tables = list(parts.fetch(np.array([row["row_id"] for row in wanted], np.int64), COLUMNS))
    found = [row for table in tables for row in table.to_pylist()]
    assert found == sorted(wanted, key=lambda row: row["row_id"])
    assert all(len(table["lang"].unique()) == 1 for table in tables)


def test_a_unit_that_did_not_run_is_noticed(tmp_path):
    work = WorkFolder(str(tmp_path))
    work.write_checkpoint("step", 0, 5)
    with pytest.raises(NewsmillError, match="Only 1 of 2"):
        work.checkpoints("step", int, expected=2)
