"""From the verdicts of all buckets to the kept articles and the record of drops."""

import pyarrow as pa

from newsmill.transforms.stages.cleaning.clean import REJECTIONS
from newsmill.transforms.work.database import Ledger, load, load_tables
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.parts import ARTICLES, fetch, read_part
from newsmill.transforms.work.verdicts import VERDICTS, Tier, best_first_sql

_OF_ALL = ["doc_id", "lang", "split", "tier", "n_chars", "n_bytes", "text_key"]
_ARTICLES = pa.schema([*map(ARTICLES.field, _OF_ALL), ("place", pa.int64())])
_LABELS = pa.schema([*map(ARTICLES.field, ("id", "link", "feed")), ("place", pa.int64())])

# An article has two keys for its text, and so may get two verdicts.
_ONE_VERDICT_EACH = f"""
CREATE TABLE verdicts AS
SELECT equal.* FROM equal JOIN articles AS other ON other.place = keeper
QUALIFY row_number() OVER (PARTITION BY equal.place ORDER BY {best_first_sql("other")}) = 1
"""
# The keeper of a link or a text may itself have given way under a later rule.
_FOLLOW_KEEPERS = """
UPDATE verdicts SET keeper = later.keeper,
    detail = concat_ws('; ', verdicts.detail, 'that copy was dropped too, as ' || later.reason)
FROM verdicts AS later WHERE later.place = verdicts.keeper
"""
_VIEWS = """
CREATE VIEW kept AS FROM articles ANTI JOIN verdicts USING (place) WHERE tier >= {lowest_tier};

CREATE VIEW drops AS
SELECT copy.doc_id, labels.id, labels.link, copy.lang, labels.feed,
       verdict.reason, keeper.doc_id AS duplicate_of, verdict.detail, copy.n_chars
FROM verdicts AS verdict
JOIN articles AS copy ON copy.place = verdict.place
JOIN labels ON labels.place = verdict.place
JOIN articles AS keeper ON keeper.place = verdict.keeper
UNION ALL BY NAME
FROM rejections;
"""


def enter_articles(ledger: Ledger, work: WorkFolder, parts: list[int]) -> None:
    """Give the ledger its table `articles`, and the `verdicts` by link and by text."""
    tables = (read_part(work, part, _ARTICLES.names) for part in parts)
    load_tables(ledger, "articles", tables, _ARTICLES)
    load(ledger, "rejections", work.files("rejections") + work.files("empty"), REJECTIONS)
    load(ledger, "equal", work.files("link-verdicts") + work.files("text-verdicts"), VERDICTS)
    ledger.execute(_ONE_VERDICT_EACH)


def settle(ledger: Ledger, work: WorkFolder, *, with_published: bool) -> None:
    """Give the ledger its views `kept`, which is what the run will tokenize, and `drops`."""
    ledger.execute("INSERT INTO verdicts FROM near_verdicts")
    while ledger.execute(_FOLLOW_KEEPERS).fetchall() != [(0,)]:
        pass
    dropped = ledger.sql("SELECT place FROM verdicts").to_arrow_table()["place"].to_numpy()
    load_tables(ledger, "labels", fetch(work, dropped, _LABELS.names), _LABELS)
    ledger.execute(_VIEWS.format(lowest_tier=Tier.PUBLISHED + (not with_published)))


def kept_chars(ledger: Ledger) -> dict[str, int]:
    """The characters of the kept articles, by language."""
    query = "SELECT lang, sum(n_chars) FROM kept GROUP BY lang ORDER BY lang"
    return dict(ledger.execute(query).fetchall())
