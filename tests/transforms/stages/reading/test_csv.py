import csv
import io
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.reading.rows import tidy
from reading import read

ROWS = [
    {"id": "1", "title": '雪が"降る"', "content": "一行目です;\n二行目, ①髙"},
    {"id": "2", "title": "C:\\new"},
]


def written(rows=ROWS, **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, ["id", "title", "content"], **{"lineterminator": "\n"} | options)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


PLAIN = written()
SAVED_AS = {
    "Excel's UTF-8": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": written(delimiter="\t").encode("utf-16"),
    "Excel in Japan": PLAIN.encode("cp932"),
    "Excel in Germany": "sep=;\n" + written(delimiter=";"),
    "an old Mac": PLAIN.replace("\n", "\r"),
    "Python on Windows": PLAIN.replace("\n", "\r\r\n"),
    "a title above": "Content\nExported on 1 March, by me,\n,,\n\n" + PLAIN,
    "empty rows and columns": PLAIN.replace("content\n", "content,,\n,,,,\n\n") + ",,\n",
    "joined files": written(ROWS[:1]) + "\ufeff" + written(ROWS[1:]),
    "all quoted": written(quoting=csv.QUOTE_ALL, delimiter="|"),
    "Spark": written(quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
    "a dump": 'id\ttitle\tcontent\n1\t雪が"降る"\t一行目です;\\n二行目, ①髙\n2\tC:\\\\new\t\\N\n',
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_csv_as_people_save_it(tmp_path, form):
    assert read(tmp_path / "a.csv", SAVED_AS[form]).fields == ROWS


CELLS = st.text('ab雪",;\t\n\r\\ ', max_size=8)


@pytest.mark.slow
@settings(max_examples=100)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=5), st.sampled_from(",;\t"))
def test_any_cell_comes_back(tmp_path_factory, cells, delimiter):
    rows = [{"id": str(n), "title": a, "content": b} for n, (a, b) in enumerate(cells)]
    data = written(rows, delimiter=delimiter, lineterminator="\r\n")
    assert read(tmp_path_factory.mktemp("csv") / "a.csv", data).fields == [
        {name: tidy(value) for name, value in row.items() if tidy(value)} for row in rows
    ]


def test_tsv_without_quoting(tmp_path):
    titles = ['"Never" again', '"Open', "plain", 'a 27"', '"open again']
    data = "id\ttitle\n" + "".join(f"{n}\t{title}\n" for n, title in enumerate(titles))
    assert read(tmp_path / "a.tsv", data).titles == titles


def test_broken_rows_cost_only_themselves(tmp_path):
    data = 'id,title\n1,"two\nlines"\n2,"open\n3,b\n4,"c"\n5,x,y\n6\n7,d\n'
    found = read(tmp_path / "a.csv", data)
    assert found.titles == ["two\nlines", "b", "c", "d"]
    assert [each.detail.partition("a.csv, ")[2] for each in found.rejections] == [
        'line 4: a quote is out of place: 2,"open',
        "line 7: 3 cells, not 2: 5,x,y",
        "line 8: 1 cells, not 2: 6",
    ]


@pytest.mark.parametrize("data", ['id,title\n1,"cut he', "id,title,content\n1,cu"])
def test_a_file_cut_short_is_refused(tmp_path, data):
    with pytest.raises(InputError, match=r"cannot be read to its end: .*line 2"):
        read(tmp_path / "a.csv", data)


def test_an_encoding_is_assumed_aloud_or_asked_for(tmp_path):
    path = tmp_path / "a.csv"
    western = read(path, "title\nGrüße – été\n".encode("cp1252"))
    assert western.titles == ["Grüße – été"]
    assert "read as cp1252" in western.warnings()
    with pytest.raises(InputError, match=r"source\.encoding"):
        read(path, "title\nНовости дня\n".encode("cp1251"))
    assert read(path, encoding="cp1251").titles == ["Новости дня"]


def test_one_damaged_byte_does_not_change_the_encoding(tmp_path):
    found = read(tmp_path / "a.csv", "title\nGrüße\n".encode() + b"caf\xe9\n")
    assert found.titles == ["Grüße"] and len(found.rejections) == 1


def test_the_order_of_day_and_month(tmp_path):
    path, unclear = tmp_path / "a.csv", "title,date\na,01/02/2026\n"
    found = read(path, unclear)
    assert found.records[0].published is None
    assert "source.date_order" in found.warnings()
    assert read(path, date_order="day-first").records[0].published == datetime(2026, 2, 1)
    assert read(path, unclear + "b,1/13/2026\n").records[0].published == datetime(2026, 1, 2)


@pytest.mark.parametrize("data", ["", "\n", "id,title", "\ufeff"])
def test_a_file_without_rows(tmp_path, data):
    assert read(tmp_path / "a.csv", data).rows == []


def test_a_value_is_not_taken_for_the_header(tmp_path):
    with pytest.raises(InputError, match="Its columns are: kind, story"):
        read(tmp_path / "a.csv", "kind,story\narticle,Ferry delayed\nvideo,Bridge open\n")


def test_a_file_without_a_header_is_refused(tmp_path):
    with pytest.raises(InputError, match="Its columns are: 1, Ferry delayed"):
        read(tmp_path / "a.csv", "1;Ferry delayed\n2;Bridge open\n")
