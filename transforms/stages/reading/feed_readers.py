"""The databases of feed readers, in which several tables have text and one has the articles."""

from collections.abc import Mapping

from newsmill.transforms.stages.reading.readers.database import Table

# How the table's name ends, since some put a prefix before it, and columns that are typical of it.
_ARTICLE_TABLES = {
    "Miniflux": ("entries", {"user_id", "feed_id", "hash", "published_at", "content"}),
    "FreshRSS": ("entry", {"guid", "id_feed", "date", "content"}),
    "Tiny Tiny RSS": ("ttrss_entries", {"guid", "updated", "content"}),
    "Newsboat": ("rss_item", {"guid", "feedurl", "pubdate", "content"}),
}


def article_tables(tables: Mapping[Table, list[str]]) -> list[Table]:
    """The tables in which a known feed reader keeps its articles."""
    return [
        table
        for table, names in tables.items()
        for ending, typical in _ARTICLE_TABLES.values()
        if table.name.endswith(ending) and typical <= {name.lower() for name in names}
    ]


def joined_columns(table: Table, tables: Mapping[Table, list[str]]) -> dict[str, str]:
    """SQL for each label of an article that is kept in another table, by a name for its column."""
    subscriptions = Table(table.schema, "ttrss_user_entries")
    if table.name != "ttrss_entries" or not {"ref_id", "feed_id"} <= {
        *tables.get(subscriptions, ())
    }:
        return {}
    # One article may be in the feeds of several users.
    feed = f"SELECT min(feed_id) FROM {subscriptions.sql} WHERE ref_id = ttrss_entries.id"
    return {"id_feed": f"CAST(({feed}) AS TEXT)"}
