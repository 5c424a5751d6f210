import csv
import io
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.errors import InputError, NewsmillError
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
    with pytest.raises(NewsmillError, match=r"cannot be read to its end: .*line 2"):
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


def test_a_stray_byte_far_from_all_other_accents_costs_only_its_row(tmp_path):
    filler = f"{'a' * 1000}\n" * 300
    found = read(tmp_path / "a.csv", b"title\ncaf\xe9\n" + f"{filler}Größere Züge\n".encode())
    assert found.titles[-1] == "Größere Züge"
    assert [row.number for row in found.rows if row.fault] == [2]


@pytest.mark.parametrize("encoding", ["iso2022_jp", "ISO-2022-JP-2", ""])
def test_japanese_in_seven_bits(tmp_path, encoding):
    # The bytes of these letters hold a comma and a quote.
    data = "id,title\n1,あがる\n".encode("iso2022_jp") + b"2,\x1b$B-!\x1b(B\n"
    found = read(tmp_path / "a.csv", data, encoding=encoding)
    assert found.titles == ["あがる"] and len(found.rejections) == 1
    assert read(tmp_path / "b.csv", "title\nあがる\n", encoding=encoding).titles == ["あがる"]


def with_stray_quotes(rows, first, last):
    lines = [f"a{n},Story {n},Text {n}" for n in range(rows)]
    lines[first], lines[last] = f'a{first},Story,"So, it opens', f'a{last},Story,A screen of 27"'
    return "id,title,content\n" + "\n".join(lines) + "\n"


def test_two_stray_quotes_fold_no_rows(tmp_path):
    found = read(tmp_path / "a.csv", with_stray_quotes(500, 50, 450))
    assert [record.id for record in found.records] == [f"a{n}" for n in range(500) if n != 50]
    assert "line 52: a quote is out of place" in found.warnings()


def test_a_few_lines_that_may_be_rows_are_named(tmp_path):
    found = read(tmp_path / "a.csv", with_stray_quotes(9, 2, 4))
    assert "lines 4 to 6 are read as one row" in found.warnings()


def test_prose_and_a_quoted_table_stay_one_cell(tmp_path):
    table = "Results:\n" + "\n".join(f"{n},Town,{n}00" for n in range(40))
    rows = [
        {"id": "1", "title": "a", "content": table},
        {"id": "2", "title": "b", "content": "First\nRain, wind, and snow\nOne, two, three"},
    ]
    found = read(tmp_path / "a.csv", written(rows))
    assert found.fields == rows
    assert found.warnings().count("read as one row") == 1


def test_an_id_does_not_depend_on_a_neighbours_date(tmp_path):
    found = [
        read(tmp_path / "a.csv", f"title,date\na,01/02/2026\n{neighbour}").records[0]
        for neighbour in ("", "b,13/02/2026\n", "b,02/13/2026\n")
    ]
    assert [each.published and each.published.month for each in found] == [None, 2, 1]
    assert len({each.doc_id for each in found}) == 1
