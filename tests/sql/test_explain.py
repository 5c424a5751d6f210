import json

from newsmill.sql.explain import as_text, fates
from support import here, query


def test_a_kept_article_is_found_by_either_id_or_its_link(corpus):
    longest = "FROM documents WHERE link NOT NULL ORDER BY n_chars DESC LIMIT 1"
    ((doc_id, source_id, link, text, ids),) = query(
        corpus, f"SELECT doc_id, id, link, text, input_ids {longest}"
    )
    (told,) = json.loads(here("explain", corpus, doc_id, "--format", "json").stdout)
    assert (told["fate"], told["text"], told["input_ids"]) == ("kept", text, ids)
    assert (corpus / told["shard"]).is_file() and len(told["pieces"]) == len(ids)
    for key in (source_id, link, link.partition("//")[2]):
        assert told in fates(str(corpus), key)


def test_a_drop_says_why_and_in_favour_of_which(corpus):
    one_each = "SELECT reason, min(id), arg_min(duplicate_of, id) FROM dropped GROUP BY reason"
    for reason, source_id, keeper in query(corpus, one_each):
        (fate,) = fates(str(corpus), source_id)
        assert as_text(fate).startswith(f"Dropped as {reason}: ")
        assert fate["duplicate_of"] == keeper
        assert not keeper or fates(str(corpus), keeper)[0]["id"] == fate["kept_id"]


def test_an_unknown_article_is_an_error(corpus):
    assert "No row" in here("explain", corpus, "-1' OR '1'='1", status=2).stderr


def test_cleaning_is_counted_for_every_row(corpus):
    sums = "sum(articles), sum(with_markup), sum(markup_chars), sum(repeated_chars)"
    ((articles, with_markup, markup, repeated),) = query(corpus, f"SELECT {sums} FROM cleaning")
    assert [(articles,)] == query(corpus, "SELECT rows_in FROM runs")
    assert 0 < with_markup < articles and markup > with_markup and repeated > 0
