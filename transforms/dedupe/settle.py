"""From the verdicts of all buckets to the kept articles and the record of drops."""

import pyarrow as pa

from newsmill.transforms.dedupe.buckets import VERDICTS
from newsmill.transforms.extract.clean import REJECTIONS
from newsmill.transforms.work.ledger import Ledger, load
from newsmill.transforms.work.parts import ARTICLES
from newsmill.transforms.work.scratch import Scratch

_LABELS = ("doc_id", "id", "link", "lang", "feed", "split", "n_chars", "n_bytes", "text_key")
_LEDGER_COLUMNS = pa.schema([*map(ARTICLES.field, _LABELS), ("place", pa.int64())])

_VIEWS = """
CREATE VIEW kept AS FROM articles ANTI JOIN verdicts USING (place);

CREATE VIEW drops AS
SELECT copy.doc_id, copy.id, copy.link, copy.lang, copy.feed,
       verdict.reason, keeper.doc_id AS duplicate_of, verdict.detail
FROM verdicts AS verdict
-- The keeper of a link may itself have given way to the same text under another link.
LEFT JOIN verdicts AS later ON later.place = verdict.keeper
JOIN articles AS copy ON copy.place = verdict.place
JOIN articles AS keeper ON keeper.place = coalesce(later.keeper, verdict.keeper)
UNION ALL BY NAME
FROM rejections;
"""


def settle(ledger: Ledger, scratch: Scratch) -> None:
    """Give the ledger its views `kept` and `drops`."""
    load(ledger, "articles", scratch.files("parts"), _LEDGER_COLUMNS)
    load(ledger, "rejections", scratch.files("rejections"), REJECTIONS)
    verdicts = scratch.files("link-verdicts") + scratch.files("text-verdicts")
    load(ledger, "verdicts", verdicts, VERDICTS)
    ledger.execute(_VIEWS)


def kept_chars(ledger: Ledger) -> dict[str, int]:
    """The characters of the kept articles, by language."""
    query = "SELECT lang, sum(n_chars) FROM kept GROUP BY lang ORDER BY lang"
    return dict(ledger.execute(query).fetchall())
