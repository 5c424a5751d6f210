"""Choosing the furniture by the counts of lines, and listing it in the corpus."""

from dataclasses import dataclass

import pyarrow as pa

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.corpus.keys.lines import feed_key, line_key
from newsmill.transforms.corpus.tables import BOILERPLATE
from newsmill.transforms.stages.furniture.count import LINE_COUNTS, CountLines
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sql import load, load_rows
from newsmill.transforms.work.tables import WorkTable

_KEYS = pa.schema({"key": pa.uint64()})
_LISTED = pa.schema({"key": pa.uint64(), "feed_key": pa.uint64()})
_EVIDENCE = pa.schema(
    {"key": pa.uint64(), "stories": pa.int64(), "feed_stories": pa.int64(), "is_listed": pa.bool_()}
)

# A line that so many feeds have comes from their collector, and is furniture in all others too.
_FEEDS_OF_A_COLLECTOR = 3

_FOUND = """
CREATE TABLE found AS
SELECT line.key, line.feed_key, line.stories, feed.stories AS feed_stories
FROM counts AS line JOIN counts AS feed ON feed.key = line.feed_key
WHERE line.key <> feed.key AND line.stories >= greatest(?, ? * feed.stories)
"""
_TO_REMOVE = f"""
WITH own AS (SELECT key, feed_key FROM found UNION FROM listed)
SELECT key FROM own
UNION
SELECT xor(key, feed_key) AS line FROM own GROUP BY line HAVING count(*) >= {_FEEDS_OF_A_COLLECTOR}
"""
_WITH_EVIDENCE = """
SELECT key, stories, feed_stories, key IN (SELECT key FROM listed) AS is_listed
FROM found FULL JOIN listed USING (key)
"""
# A heading that was spared everywhere is not listed.
_NEWLY_LISTED = """
SELECT DISTINCT feed, line, stories, feed_stories
FROM removed LEFT JOIN evidence USING (key) WHERE is_listed IS NOT true
ORDER BY feed, stories DESC, line
"""


@dataclass(frozen=True)
class Furniture:
    """The `keys` of the lines to remove, and the counts that made each furniture."""

    keys: WorkTable
    evidence: WorkTable


def learn_furniture(run: Run, parts: Parts) -> Furniture:
    """The lines that are frequent in their feed, and those that an earlier run has listed."""
    settings, counts = run.settings.boilerplate, run.new_table("line counts", LINE_COUNTS)
    if settings.remove and parts.new_parts():
        run.executor.shuffle(CountLines(parts, settings.min_count, counts))
    furniture = Furniture(
        run.new_table("furniture", _KEYS), run.new_table("furniture evidence", _EVIDENCE)
    )
    listed = run.folder.read_table(run.change.extended, BOILERPLATE)
    with run.sql() as db:
        load(db, "counts", counts)
        load_rows(db, "listed", map(_keys_of, listed), _LISTED)
        db.execute(_FOUND, [settings.min_count, settings.min_share])
        furniture.keys.write(0, db.sql(_TO_REMOVE).to_arrow_table())
        furniture.evidence.write(0, db.sql(_WITH_EVIDENCE).to_arrow_table())
    return furniture


def list_furniture(run: Run, furniture: Furniture, removed_lines: WorkTable) -> None:
    """Add the lines that were removed for the first time to the corpus's table."""
    with run.sql() as db:
        load(db, "evidence", furniture.evidence)
        load(db, "removed", removed_lines)
        run.add_rows(BOILERPLATE, db.sql(_NEWLY_LISTED))


def _keys_of(listed: pa.Table) -> pa.Table:
    feeds = list(map(feed_key, listed["feed"].to_pylist()))
    lines = map(line_key, listed["line"].to_pylist(), feeds)
    return table_of(list(zip(lines, feeds, strict=True)), _LISTED)
