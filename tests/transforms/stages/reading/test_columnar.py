import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

from newsmill.transforms.errors import InputError
from reading import read


def parquet(tmp_path, columns, **options):
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    return read(tmp_path / "a.parquet", **options)


def test_uuids_and_bad_bytes(tmp_path):
    ids = pa.array([uuid.UUID(int=1).bytes, None, None], pa.uuid())
    found = parquet(tmp_path, {"id": ids, "title": [b"fine", b"\xe9", b"\xea"]})
    assert found.fields[0] == {"id": str(uuid.UUID(int=1)), "title": "fine"}
    assert found.rows[1].fault == "title is not UTF-8"
    assert len({each.doc_id for each in found.rejections}) == 2


def test_floats_binary_ids_and_lists(tmp_path):
    columns = {"id": [12345678901234.0], "link": [float("nan")], "title": ["a"], "tags": [["a"]]}
    found = parquet(tmp_path, columns | {"feed": pa.array([b"\xff\x00"], pa.binary(2))})
    assert found.fields == [{"id": "12345678901234", "title": "a", "feed": "ff00"}]
    assert "not read: tags" in found.warnings()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"content": [["a"]]}, "not text"),
        ({"story": ["a"]}, "(?s)Its columns are: story.*source.columns.content"),
        ({"title": ["a"], "TITLE": ["b"]}, "Keep one"),
    ],
)
def test_unusable_columns_are_refused(tmp_path, columns, message):
    with pytest.raises(InputError, match=message):
        parquet(tmp_path, columns)


@pytest.mark.parametrize("write", [pq.write_table, feather.write_feather])
def test_one_row_group_makes_many_pieces_unless_it_is_cut_short(tmp_path, write):
    path = tmp_path / "export"
    write(pa.table({"lang": ["en"] * 900, "title": ["x" * 10_000] * 900}), path)
    found = read(path)
    assert len(found.chunks) >= 3
    assert [row.number for row in found.rows] == list(range(1, 901))
    with pytest.raises(InputError, match="cannot be read to its end"):
        read(path, path.read_bytes()[:-50])


def test_a_partitioned_export_keeps_its_splits(tmp_path):
    rows = [
        {"title": "a", "split": "test", "lang": "ja"},
        {"title": "b", "split": "val", "lang": None},
    ]
    pq.write_to_dataset(pa.Table.from_pylist(rows), tmp_path, partition_cols=["split", "lang"])
    assert sorted(read(tmp_path).fields, key=len) == [{"title": "b", "split": "val"}, rows[0]]
