import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.parts import ARTICLES, fetch, read_part, write_part

LABELS = st.tuples(st.sampled_from(["en", "ja", "de"]), st.sampled_from(["train", "val"]))


@settings(max_examples=60)
@given(st.lists(st.lists(LABELS, max_size=8), min_size=1, max_size=3), st.randoms())
def test_fetching_by_place_gives_those_articles(tmp_path_factory, parts, chance):
    work = WorkFolder(str(tmp_path_factory.mktemp("parts")))
    stored = []
    for part, labels in enumerate(parts):
        rows = [{"lang": a, "split": b, "text": f"{part}-{at}"} for at, (a, b) in enumerate(labels)]
        write_part(work, part, pa.Table.from_pylist(rows, ARTICLES))
        stored += read_part(work, part, ["lang", "split", "text", "place"]).to_pylist()
    assert len(stored) == sum(map(len, parts))
    wanted = chance.sample(stored, len(stored) // 2)
    places = np.array([row["place"] for row in wanted], np.int64)
    tables = list(fetch(work, places, ["lang", "split", "text", "place"]))
    assert [row for t in tables for row in t.to_pylist()] == sorted(
        wanted, key=lambda r: r["place"]
    )
    assert all(len(t["lang"].unique()) == len(t["split"].unique()) == 1 for t in tables)


def test_a_unit_that_did_not_run_is_noticed(tmp_path):
    work = WorkFolder(str(tmp_path))
    work.write_checkpoint("step", 0, 5)
    with pytest.raises(NewsmillError, match="Only 1 of 2"):
        work.checkpoints("step", int, expected=2)
