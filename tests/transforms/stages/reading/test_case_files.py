"""Small sources with their right results, through a whole run."""

import pytest

from support import CHECKOUT, cases, query, run_here


@pytest.fixture(scope="module")
def documents(tmp_path_factory, model_file):
    out = tmp_path_factory.mktemp("files") / "corpus"
    run_here(CHECKOUT / "tests" / "cases" / "files", "--out", out, "--tokenizer", model_file)
    columns = {"text": "text", "link": "link", "lang": "lang", "published_utc": "published::TEXT"}
    rows = query(out, f"SELECT id, {', '.join(columns.values())} FROM documents")
    assert query(out, "SELECT id FROM dropped WHERE duplicate_of NOT NULL") == []
    return {id: dict(zip(columns, values, strict=True)) for id, *values in rows}


@pytest.mark.parametrize("case", cases("files"), ids=lambda case: case["file"])
def test_each_file(documents, case):
    for expected in case["documents"]:
        if expected.get("may_be_dropped") and expected["id"] not in documents:
            continue
        found = documents[expected["id"]]
        assert all(found["text"].count(each) == 1 for each in expected.get("once", ()))
        assert not any(each in found["text"] for each in expected.get("never", ()))
        assert all(found[name] == expected[name] for name in found.keys() & expected.keys())
