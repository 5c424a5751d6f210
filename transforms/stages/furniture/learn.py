"""From the counts to the lines that this run removes, and to the list that the corpus keeps."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns.texts import Flags
from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture.count import COUNTS
from newsmill.transforms.stages.furniture.strip import feed_key, line_key
from newsmill.transforms.work.database import Ledger, load, load_tables
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.tables import read_table, write_table

REMOVED = pa.schema({"key": pa.uint64(), "feed": pa.string(), "line": pa.string()})
STAMP_COUNTS = pa.schema(
    {"key": pa.uint64(), "stories": pa.int64(), "feed_stories": pa.int64(), "is_listed": pa.bool_()}
)
_LISTED = pa.schema({"key": pa.uint64(), "feed_key": pa.uint64()})

# A line that so many feeds stamp comes from their collector, and is a stamp in all others too.
_FEEDS_OF_A_COLLECTOR = 3

_FOUND = """
CREATE OR REPLACE TABLE found_stamps AS
SELECT line.key, line.feed_key, line.stories, feed.stories AS feed_stories
FROM line_counts AS line JOIN line_counts AS feed ON feed.key = line.feed_key
WHERE line.key <> feed.key AND line.stories >= greatest(?, ? * feed.stories)
"""
_STAMPS = f"""
WITH own AS (SELECT key, feed_key FROM found_stamps UNION FROM listed_stamps)
SELECT key FROM own
UNION
SELECT xor(key, feed_key) AS line FROM own GROUP BY line HAVING count(*) >= {_FEEDS_OF_A_COLLECTOR}
"""
_COUNTS = """
SELECT key, stories, feed_stories, key IN (SELECT key FROM listed_stamps) AS is_listed
FROM found_stamps FULL JOIN listed_stamps USING (key)
"""
# A heading that was spared everywhere is not listed.
NEWLY_LISTED = """
SELECT DISTINCT feed, line, stories, feed_stories
FROM removed_lines LEFT JOIN stamp_counts USING (key) WHERE is_listed IS NOT true
ORDER BY feed, stories DESC, line
"""


def choose_stamps(
    ledger: Ledger, work: WorkFolder, settings: BoilerplateSettings, listed: pa.Table
) -> None:
    """A line that an earlier run has `listed` stays a stamp."""
    feeds = list(map(feed_key, listed["feed"].to_pylist()))
    keys = list(zip(map(line_key, listed["line"].to_pylist(), feeds), feeds, strict=True))
    load_tables(ledger, "listed_stamps", [table_of(keys, _LISTED)], _LISTED)
    load(ledger, "line_counts", work.files("line-counts"), COUNTS)
    ledger.execute(_FOUND, [settings.min_count, settings.min_share])
    write_table(work.file("stamps", 0), ledger.sql(_STAMPS).to_arrow_table())
    write_table(work.file("stamp-counts", 0), ledger.sql(_COUNTS).to_arrow_table())


def stamps_in(work: WorkFolder, drafts: pa.Table) -> tuple[set[int], Flags]:
    """The keys of the stamps that these drafts hold, and which rows hold one."""
    stamps = read_table(work.file("stamps", 0))["key"]
    lines = drafts["line_keys"].combine_chunks()
    keys, rows = lines.flatten(), lines.value_parent_indices()
    in_any_feed = pc.bit_wise_xor(keys, drafts["feed_key"].combine_chunks().take(rows))
    is_stamp = pc.or_(pc.is_in(keys, stamps), pc.is_in(in_any_feed, stamps))
    is_stamped = np.zeros(drafts.num_rows, np.bool_)
    is_stamped[rows.filter(is_stamp).to_numpy()] = True
    return set(keys.filter(is_stamp).unique().to_pylist()), is_stamped
