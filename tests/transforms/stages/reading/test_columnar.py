import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.kinds import kind_of, reader_of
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


def test_a_record_is_no_feed(tmp_path):
    source = pa.array([{"at": 2**50}], pa.struct({"at": pa.timestamp("s")}))
    pq.write_table(pa.table({"title": ["a"], "source": source}), tmp_path / "a.pq")
    assert read(tmp_path / "a.pq").fields == [{"title": "a"}]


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


@pytest.mark.parametrize("name", ["a.parquet", "a.feather"])
def test_a_value_that_is_stored_once_is_not_spelled_out_for_all_rows_at_once(tmp_path, name):
    content = pa.DictionaryArray.from_arrays([0] * 1000 + [1] * 130, ["a", "x" * 2_000_000])
    table = pa.table({"content": content})
    if name == "a.parquet":
        pq.write_table(table, tmp_path / name, store_schema=False)
    else:
        feather.write_feather(table, tmp_path / name)
    cut, before = (
        reader_of(kind_of(name, SourceSettings(), named=False)).cut,
        pa.total_allocated_bytes(),
    )
    held = [
        pa.total_allocated_bytes() - before for _ in cut(str(tmp_path / name), SourceSettings())
    ]
    assert len(held) >= 65 and max(held) < 150_000_000
