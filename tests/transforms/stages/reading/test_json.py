import bz2
import gzip
import json
import lzma
import tracemalloc

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.stages.cleaning.plan import plan_parts
from newsmill.transforms.stages.reading.readers import streams
from reading import read
from support import jsonl

ROWS = [{"id": "1", "title": "雪\u2028が降る"}, {"id": "2", "title": "Grüße [{"}]
PLAIN = jsonl(ROWS)
FIRST, SECOND = jsonl(ROWS[:1]), jsonl(ROWS[1:])


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


SAVED_AS = {
    "no last line break": PLAIN.rstrip(),
    "CRLF and blank lines": PLAIN.replace(b"\n", b"\r\n \r\n"),
    "CR": PLAIN.replace(b"\n", b"\r"),
    "byte-order marks": b"\xef\xbb\xbf" + FIRST + b"\xef\xbb\xbf" + SECOND,
    "UTF-16": PLAIN.decode().encode("utf-16"),
    "UTF-16 without a mark": PLAIN.decode().encode("utf-16-be"),
    "other names": PLAIN.replace(b"title", b"HeadLine").replace(b'"id"', b'"GUID"'),
    "gzip members": gzip.compress(FIRST) + gzip.compress(SECOND),
    "zstd frames": zstd(FIRST) + zstd(SECOND),
    "bzip2": bz2.compress(PLAIN),
    "xz": lzma.compress(PLAIN),
    "an array": json.dumps(ROWS),
    "an indented array": json.dumps(ROWS, indent=2, ensure_ascii=False).encode("utf-16"),
    "an array a line": "".join(json.dumps([row]) + "\n" for row in ROWS),
    "indented objects": "".join(json.dumps(row, indent=1) + "\n" for row in ROWS),
    "an API's answer": json.dumps({"page": {"n": 1}, "tags": ["a"], "entries": ROWS, "n": 2}),
    "a table's export": json.dumps({"news": ROWS}, indent=1),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_json_as_people_save_it(tmp_path, form):
    assert read(tmp_path / "a.json", SAVED_AS[form]).fields == ROWS


def test_an_article_with_a_list_of_its_own_is_one_row(tmp_path):
    rows = [{"title": "a", "items": [{"title": "b"}]}, {"title": "c"}]
    assert read(tmp_path / "a.jsonl", jsonl(rows)).titles == ["a", "c"]
    assert read(tmp_path / "a.jsonl", jsonl(rows[:1])).titles == ["a"]


TITLES = st.lists(st.text('ab雪"\\[]{},\n', max_size=12).map("<{}>".format), max_size=6)


@pytest.mark.slow
@settings(max_examples=100)
@given(TITLES, st.integers(12, 64), st.booleans())
def test_cutting_keeps_every_row_and_its_number(tmp_path_factory, titles, chunk_bytes, as_array):
    rows = [{"lang": "en", "title": title, "tags": [{}]} for title in titles]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "CHUNK_BYTES", chunk_bytes)
        data = json.dumps(rows, indent=1) if as_array else jsonl(rows)
        found = read(tmp_path_factory.mktemp("cut") / "a.json", data).rows
    assert [(row.number, row.fields["title"]) for row in found] == list(enumerate(titles, 1))


def test_one_date_gives_the_order_of_all(tmp_path):
    rows = [{"title": "a", "date": "01/02/2026"}] * 200 + [{"title": "b", "date": "13/02/2026"}]
    assert read(tmp_path / "a.jsonl", jsonl(rows)).records[0].published.month == 2


def test_odd_values_survive(tmp_path):
    line = (
        b'{"id": 123456789012345678901234, "title": "a\\ud83d \\ud83d\\ude00", "content": NaN,'
        b' "feed": {"id": 1}, "published": true}'
    )
    assert read(tmp_path / "a.jsonl", line).fields == [
        {"id": "123456789012345678901234", "title": "a 😀"}
    ]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        (b'{"title": "cut', "not one valid JSON object"),
        (b"[" * 5000, "not one valid JSON object"),
        (b'["a"]', "not one valid JSON object"),
        (b"{", "not one valid JSON object"),
        (b'{"title": "\xe9"}', "not UTF-8"),
        (b'{"title": ["a"]}', "title is neither text nor a number"),
        (b'{"title": "a", "Title": "b"}', "title is given twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_broken_line_costs_only_itself(tmp_path, line, fault, place):
    lines = [FIRST, SECOND]
    lines.insert(place, line + b"\n")
    found = read(tmp_path / "a.jsonl", b"".join(lines))
    assert found.titles == [row["title"] for row in ROWS]
    assert [f"a.jsonl, line {place + 1}: {fault}" in each.detail for each in found.rejections] == [
        True
    ]


def test_a_broken_item_costs_only_itself(tmp_path):
    data = '[{"title": "a"},\n{"title": "lost quote\n},\nnull, {"title": oops}, {"title": "b"}]'
    found = read(tmp_path / "a.json", data)
    assert found.titles == ["a", "b"]
    assert [row.number for row in found.rows if row.fault] == [2, 3, 4]


def test_broken_rows_are_known_by_their_bytes_alone(tmp_path):
    lines = [b'{"title": "%s%d' % (b"x" * 500, n) for n in (1, 2)]
    lines += [b'{"title": [1]}', b'{"title": [2]}']
    one = read(tmp_path / "a.jsonl", FIRST + b"\n".join(lines) + b"\n").rejections
    other = read(tmp_path / "b.jsonl", b"\r\n".join(lines[::-1]) + b"\r\n").rejections
    assert len({each.doc_id for each in one}) == 4
    assert [each.doc_id for each in one] == [each.doc_id for each in other[::-1]]


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(PLAIN * 50)[:-6],
        zstd(PLAIN * 50)[:-6],
        bz2.compress(PLAIN * 50)[:-20],
        lzma.compress(PLAIN * 50)[:-20],
        PLAIN.decode().encode("utf-16")[:-1],
        json.dumps(ROWS)[:-1],
        json.dumps({"articles": ROWS})[:-1],
    ],
    ids=range(7),
)
def test_a_file_cut_short_is_refused(tmp_path, data):
    with pytest.raises(InputError, match="cannot be read to its end"):
        read(tmp_path / "a.json", data)


def test_a_file_caught_in_mid_append_is_worth_another_try(tmp_path):
    with pytest.raises(NewsmillError, match="middle of line 2") as failure:
        read(tmp_path / "a.jsonl", PLAIN[:-8])
    assert not isinstance(failure.value, InputError)


def test_a_second_list_is_not_lost_in_silence(tmp_path):
    with pytest.raises(InputError, match="several lists"):
        read(tmp_path / "a.json", json.dumps({"old": ROWS, "new": ROWS}))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.jsonl", b'{"title": "a"}\n{"title": "', b'"}\n{"title": "b"}\n'),
        ("a.json", b'[{"title": "a"}, {"title": "', b'"}, {"title": "b"}]'),
        ("a.csv", b'title\na\n"', b'\nmore"\nb\n'),
    ],
    ids=["lines", "array", "csv"],
)
def test_an_endless_row_is_never_held(tmp_path, name, before, after):
    data = zstd(before) + zstd(b"x" * 10_000_000) * 8 + zstd(after)
    tracemalloc.start()
    try:
        found = read(tmp_path / name, data, max_article_bytes=1000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert found.titles == ["a", "b"]
    assert [each.reason for each in found.rejections] == ["too_long"]
    assert peak < 60_000_000


def test_one_compressed_file_makes_many_parts(tmp_path):
    data = zstd(jsonl([{"lang": "en", "title": "x" * 10_000}] * 2000))
    assert len(plan_parts(read(tmp_path / "a.jsonl", data).chunks)) >= 8
