import gzip
import json
import uuid
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.errors import InputError
from newsmill.transforms.extract.pieces import cut_source, plan_parts
from newsmill.transforms.extract.record import identify
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.sources import jsonl as json_lines
from newsmill.transforms.work.scratch import Scratch
from support import jsonl, read_jsonl

ROWS = [{"id": "1", "title": "雪\u2028が降る"}, {"id": "2", "title": "Grüße"}]
PLAIN = jsonl(ROWS)
FIRST, SECOND = jsonl(ROWS[:1]), jsonl(ROWS[1:])


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def pieces(path):
    return cut_source(Scratch(str(path.parent / "scratch")), SourceSettings(), 0, str(path))


def read(path, data=None):
    if isinstance(data, pa.Table):
        pq.write_table(data, path)
    elif data is not None:
        path.write_bytes(data)
    return [row for piece in pieces(path) for row in piece.rows()]


SAVED_AS = {
    "no last line break": PLAIN.rstrip(),
    "CRLF and blank lines": PLAIN.replace(b"\n", b"\r\n \r\n"),
    "byte-order marks": b"\xef\xbb\xbf" + FIRST + b"\xef\xbb\xbf" + SECOND,
    "UTF-16": PLAIN.decode().encode("utf-16"),
    "capitals": PLAIN.replace(b"title", b"Title"),
    "gzip members": gzip.compress(FIRST) + gzip.compress(SECOND),
    "zstd frames": zstd(FIRST) + zstd(SECOND),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_json_lines_as_people_save_them(tmp_path, form):
    assert [row.fields for row in read(tmp_path / "a.jsonl", SAVED_AS[form])] == ROWS


@given(st.lists(st.text(min_size=1, max_size=30), max_size=8), st.integers(1, 64))
def test_cutting_keeps_every_line_and_its_number(tmp_path_factory, titles, chunk_bytes):
    path = tmp_path_factory.mktemp("cut") / "a.jsonl"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_lines, "CHUNK_BYTES", chunk_bytes)
        rows = read(path, jsonl({"title": title} for title in titles))
    assert [(row.number, row.fields["title"]) for row in rows] == list(enumerate(titles, 1))


def test_odd_values_survive(tmp_path):
    line = b'{"id": 123456789012345678901234, "title": "a\\ud83d \\ud83d\\ude00", "content": NaN}'
    (row,) = read(tmp_path / "a.jsonl", line)
    assert row.fields == {"id": "123456789012345678901234", "title": "a 😀"}


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        (b'{"title": "cut', "not one valid JSON object"),
        (b"[" * 5000, "not one valid JSON object"),
        (b'["a"]', "not one valid JSON object"),
        (b'{"title": "\xe9"}', "not UTF-8"),
        (b'{"title": ["a"]}', "title is neither text nor a number"),
        (b'{"title": "a", "Title": "b"}', "title is given twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_line_costs_only_itself(tmp_path, line, fault):
    first, broken, last = read(tmp_path / "a.jsonl", FIRST + line + b"\n" + SECOND)
    assert [first.fields, last.fields] == ROWS
    assert broken.number == 2 and broken.fault.startswith(fault)


@pytest.mark.parametrize("compress", [gzip.compress, zstd])
def test_a_file_cut_short_is_refused(tmp_path, compress):
    with pytest.raises(InputError, match="cannot be read to its end"):
        read(tmp_path / "a.jsonl.gz", compress(PLAIN * 50)[:-6])


def test_typed_parquet_gives_the_article_that_json_gives(tmp_path):
    moment = datetime(2026, 3, 1, 0, 30, tzinfo=UTC)
    table = pa.table(
        {
            "ID": [7],
            "lang": pa.array(["ja"]).dictionary_encode(),
            "title": pa.array(["雪"], pa.large_string()),
            "description": [None],
            "published": pa.array([moment], pa.timestamp("ns", "Asia/Tokyo")),
            "tags": [["a"]],
        }
    )
    record = {
        "id": 7,
        "lang": "ja",
        "title": "雪",
        "content": "",
        "published": "2026-03-01T09:30+09:00",
    }
    (typed,) = read(tmp_path / "a.parquet", table)
    (spelled,) = read(tmp_path / "a.jsonl", json.dumps(record).encode())
    assert identify(typed) == identify(spelled)
    assert typed.unread_fields == {"tags"}


def test_parquet_uuids_and_bad_bytes(tmp_path):
    ids = pa.array([uuid.UUID(int=1).bytes, None], pa.uuid())
    good, bad = read(tmp_path / "a.parquet", pa.table({"id": ids, "title": [b"fine", b"\xe9"]}))
    assert good.fields == {"id": str(uuid.UUID(int=1)), "title": "fine"}
    assert bad.fault == "title is not UTF-8"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pa.table({"content": [["a"]]}), "not text"),
        (pa.table({"body": ["a"]}), "only: body"),
        (b"PAR1 and no more", "cannot be read"),
    ],
)
def test_unusable_parquet_is_refused(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.parquet", data)


def test_one_compressed_file_or_row_group_makes_many_parts(large_source, tmp_path):
    (tmp_path / "a.jsonl.zst").write_bytes(zstd(large_source.read_bytes()))
    pq.write_table(pa.Table.from_pylist(read_jsonl(large_source)), tmp_path / "a.parquet")
    assert pq.read_metadata(tmp_path / "a.parquet").num_row_groups == 1
    for name in ("a.jsonl.zst", "a.parquet"):
        assert len(plan_parts(pieces(tmp_path / name))) >= 8


def test_parquet_floats_and_binary_ids(tmp_path):
    columns = {"id": [12345678901234.0], "link": [float("nan")], "title": ["a"]}
    table = pa.table(columns | {"feed": pa.array([b"\xff\x00"], pa.binary(2))})
    (row,) = read(tmp_path / "a.parquet", table)
    assert row.fields == {"id": "12345678901234", "title": "a", "feed": "ff00"}


def test_a_partitioned_export_keeps_its_splits(tmp_path):
    rows = [
        {"title": "a", "split": "test", "lang": "ja"},
        {"title": "b", "split": "val", "lang": None},
    ]
    pq.write_to_dataset(pa.Table.from_pylist(rows), tmp_path, partition_cols=["split", "lang"])
    found = [row.fields for path in sorted(tmp_path.rglob("*.parquet")) for row in read(path)]
    assert found == [rows[0], {"title": "b", "split": "val"}]
