import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.inspection.texts.parallel import read_parallel
from newsmill.transforms.tools.inspection.texts.read import read_texts
from newsmill.transforms.tools.inspection.texts.sample import sample_texts
from newsmill.transforms.tools.inspection.texts.text import verbatim
from support import jsonl, query, write_jsonl

RAW = "<b>Tom &amp; Ann</b>  "


def read(*arguments, by_line=False, **options):
    texts = read_texts([*map(str, arguments)], by_line=by_line, **options)
    return [(text.lang, text.read()) for text in texts]


def test_a_corpus_gives_its_documents(corpus):
    assert sorted(read(corpus)) == sorted(query(corpus, "SELECT lang, text FROM documents"))
    train = query(corpus, "SELECT lang, text FROM documents WHERE lang = 'ja' AND split = 'train'")
    assert sorted(read(corpus, splits=[["none"], ["train"]], only_lang="ja")) == sorted(train)


def test_plain_text_is_taken_as_it_is(tmp_path):
    (tmp_path / "a.de.txt").write_bytes(b"eins \r\n\r\nzwei")
    assert read(tmp_path) == [("de", "eins \r\n\r\nzwei")]
    assert read(f"es={tmp_path}/*.txt", by_line=True) == [("es", "eins "), ("es", "zwei")]


@pytest.mark.parametrize("spelling", ["{}", "{}/", "."])
def test_hidden_folders_are_left_out(tmp_path, monkeypatch, spelling):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for name in ("a.de.txt", ".ipynb_checkpoints/a.de.txt"):
        (tmp_path / name).write_text("eins")
    assert read(spelling.format(tmp_path)) == [("de", "eins")]


def test_a_relative_name_with_a_colon_is_no_address(tmp_path, monkeypatch, corpus):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "night:1").symlink_to(corpus)
    assert read("night:1") == read(corpus)


def test_unlabelled_lines_get_a_language(tmp_path):
    lines = ["The harbour market opens again on Sunday after five years.", "Ja", "朝市が開かれた。"]
    (tmp_path / "notes").write_text("\n".join(lines))
    assert [lang for lang, _ in read(tmp_path / "notes", by_line=True)] == ["en", "en", "ja"]


def test_a_text_field_is_finished_and_an_article_is_cleaned(tmp_path):
    row = {"lang": "en", "text": RAW}
    write_jsonl(tmp_path / "a.jsonl", [row])
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(jsonl([row])))
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "c.parquet")
    write_jsonl(tmp_path / "d.jsonl", [{"lang": "en", "title": "News", "content": RAW}])
    (tmp_path / "e.csv").write_text(f"lang,title,content\nen,News,{RAW}\n")
    assert read(tmp_path) == [("en", RAW)] * 3 + [("en", "News\nTom & Ann")] * 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n朝".encode("cp932"), "line 2 is not UTF-8"),
        ("a.txt.gz", gzip.compress(b"word " * 99, mtime=0)[:-9], "cannot be read"),
        ("a.jsonl", b'{"text": "a"}\n{"txet": "b"}', "line 2 has no text"),
        ("a.jsonl", b'{"text": "\\ud83d"}', "not valid Unicode"),
        ("a.jsonl", b'{"title": "a"}\n{"title": }\n', "line 2 cannot be read"),
        ("a.jsonl", b'{"prompt": "a"}', "no field for a text"),
    ],
)
def test_no_text_is_passed_over(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


@given(st.lists(st.text("abc", max_size=9)), st.integers(1, 40), st.randoms())
def test_a_sample_just_reaches_its_budget_in_any_order(contents, budget, random):
    texts = [verbatim("", "en", each) for each in contents]
    sample = sample_texts(texts, budget)
    random.shuffle(texts)
    assert sample_texts(texts, budget) == sample
    size = sum(map(len, sample.get("en", [])))
    assert min(budget, sum(map(len, contents))) <= size < budget + 9


def test_parallel_text_keeps_the_lines_that_every_language_has(tmp_path):
    (tmp_path / "news-src.eng.txt").write_text("\ufeffone\r\ntwo\r\nthree\r\n")
    (tmp_path / "news-ref.jpn.txt").write_text("一\n\n三")
    (tmp_path / "LICENSE.md").write_text("none")
    assert read_parallel([str(tmp_path)]) == {"en": ["one", "three"], "ja": ["一", "三"]}
    with pytest.raises(InputError, match="en has 3, de has 1"):
        read_parallel([f"{tmp_path}/news-src.eng.txt", f"de={tmp_path}/LICENSE.md"])
    with pytest.raises(InputError, match="needs English"):
        read_parallel([f"{tmp_path}/news-ref.jpn.txt"])
