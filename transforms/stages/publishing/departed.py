"""The published articles that a rebuild would lose, because the sources no longer have them."""

import pyarrow as pa

from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.cleaning.clean import Drafts
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sql import load, load_rows

_IDENTITY = ["doc_id", "id", "link", "feed", "raw_key", "link_key", "title_key"]
_COPIES = pa.schema(map(DROPPED.schema.field, ("doc_id", "reason", "duplicate_of")))

# An article that was edited in place is still there, as its later version.
_DEPARTED = f"""
SELECT count(*), min(coalesce(link, id, doc_id)) FROM formerly
ANTI JOIN (SELECT doc_id FROM now UNION ALL FROM refused) USING (doc_id)
ANTI JOIN now USING (raw_key)
ANTI JOIN now AS titled USING (link_key, title_key)
ANTI JOIN now AS edited ON edited.id = formerly.id
    AND edited.link_key IS NOT DISTINCT FROM formerly.link_key
    AND edited.feed IS NOT DISTINCT FROM formerly.feed
WHERE doc_id NOT IN (
    SELECT duplicate_of FROM copies SEMI JOIN now USING (doc_id)
    WHERE reason = '{Reason.LATER_VERSION}'
)
"""


def check_departed(run: Run, drafts: Drafts, published: Parts, *, allowed: bool) -> None:
    """Refuse a rebuild that would lose articles or, if that is `allowed`, warn of them."""
    with run.sql() as db:
        drafts.parts.load(db, "now", _IDENTITY)
        published.load(db, "formerly", _IDENTITY)
        load(db, "refused", drafts.notes.drops, columns=["doc_id"])
        copies = run.folder.read_table(run.change.base, DROPPED, _COPIES.names)
        load_rows(db, "copies", copies, _COPIES)
        [(count, example)] = db.sql(_DEPARTED).fetchall()
    found = f"Published articles that are no longer in the sources: {count:,}, such as {example}."
    if count and not allowed:
        raise InputError(
            f"{found}\nName all the sources that the corpus was made from, "
            "or pass --allow-missing to rebuild without those articles."
        )
    if count:
        run.warnings.append(found)
