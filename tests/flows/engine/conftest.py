import pytest

from newsmill.flows.engine.fork_server import preload
from support import contents, in_parts, many_rows, run_here, write_jsonl

# The tests share one fork server, which a run on the direct runner may be the first to start.
preload("newsmill.flows.engine.on_dask")


@pytest.fixture(scope="session")
def spread_source(tmp_path_factory):
    """Two parts and two `small_partitions`, with work for every step of every pipeline."""
    rows = [row for row in many_rows(4) if row["lang"] in ("en", "ja")]
    long = [row for row in rows if len(row["content"] or "") > 600][::4]
    rows += [
        row | {"id": f"{row['id']}-near", "link": None, "content": f"{row['content']} Updated."}
        for row in long
    ]
    return write_jsonl(tmp_path_factory.mktemp("spread") / "articles.jsonl", in_parts(rows, 2))


@pytest.fixture(scope="session")
def on_direct(spread_source, model_file, tmp_path_factory):
    out = tmp_path_factory.mktemp("direct")
    summary = run_here(spread_source, "--out", out, "--tokenizer", model_file).stdout
    assert all(each in summary for each in ("duplicate_link", "duplicate_text", "near_duplicate"))
    return contents(out)
