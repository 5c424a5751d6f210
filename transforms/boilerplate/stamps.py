"""From the counts to the lines that this run removes, and to the list that the corpus keeps."""

import pyarrow as pa

from newsmill.transforms.boilerplate.count import COUNTS
from newsmill.transforms.boilerplate.lines import feed_key, line_key
from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.work.ledger import Ledger, load
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import read_table, write_table

REMOVED = pa.schema({"key": pa.uint64(), "feed": pa.string(), "line": pa.string()})

_FOUND = """
CREATE OR REPLACE TABLE found_stamps AS
SELECT line.key, line.stories, feed.stories AS feed_stories
FROM line_counts AS line JOIN line_counts AS feed ON feed.key = line.feed_key
WHERE line.key <> feed.key AND line.stories >= greatest(?, ? * feed.stories)
  AND line.key NOT IN (SELECT key FROM listed_stamps)
"""
# A heading that was spared everywhere is not listed.
NEWLY_LISTED = """
SELECT DISTINCT feed, line, stories, feed_stories FROM removed_lines JOIN found_stamps USING (key)
ORDER BY feed, stories DESC, line
"""


def choose_stamps(
    ledger: Ledger, scratch: Scratch, settings: BoilerplateSettings, listed: pa.Table
) -> None:
    """A line that an earlier run has `listed` stays a stamp."""
    pairs = zip(listed["feed"].to_pylist(), listed["line"].to_pylist(), strict=True)
    keys = pa.array([line_key(line, feed_key(feed)) for feed, line in pairs], pa.uint64())
    ledger.register("listed_stamps", pa.table({"key": keys}))
    load(ledger, "line_counts", scratch.files("line-counts"), COUNTS)
    ledger.execute(_FOUND, [settings.min_count, settings.min_share])
    stamps = ledger.sql("SELECT key FROM found_stamps UNION FROM listed_stamps")
    write_table(scratch.file("stamps", 0), stamps.to_arrow_table())


def read_stamps(scratch: Scratch) -> pa.Array:
    return read_table(scratch.file("stamps", 0))["key"].combine_chunks()
