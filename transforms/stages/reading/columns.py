"""Which of a source's columns fill which of an article's fields."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple
from urllib.parse import unquote

from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.reading.marks import OUTSIDE_ID, Mark
from newsmill.transforms.text import TEXT_FIELDS
from newsmill.transforms.text.fold import fold_letters

FIELDS = ("id", "link", "lang", *TEXT_FIELDS, "published", "feed", "split")
# Exports also use these names for flags and objects, which are then not read.
OFTEN_NOT_TEXT = ("published", "feed")

# As the column for `content`, it makes readers fetch all columns. No source has this name.
EVERY_COLUMN = "\0every column"

# In order of preference. A new name here would change the ids of rows that have such a column.
USUAL_NAMES = {
    "id": "id guid uuid article_id entry_id item_id post_id",
    "link": "link url permalink article_url canonical_url web_url href uri lien リンク",
    "lang": "lang language language_code lang_code locale sprache langue 言語",
    "title": "title headline heading post_title titel überschrift titre タイトル 見出し",
    "description": "description summary abstract excerpt teaser lead snippet content_snippet desc "
    "post_excerpt beschreibung zusammenfassung résumé 概要 要約",
    "content": "content content_encoded content_html content_text body text full_text full_content "
    "body_html body_text article_body article_text main_text post_content html article "
    "inhalt contenu texte 本文",
    "published": "published_at published pub_date date_published published_date publish_date "
    "publication_date date_publish published_time post_date date datetime timestamp created_at "
    "datum 公開日時 公開日 日時 日付",
    "feed": "feed feed_url feed_name feed_title feed_id source source_name site publisher",
    "split": "split",
}
# For want of a usual name. These are no part of `doc_id`, so more may be added.
_SPARE_NAMES = {"published": "updated", "feed": "id_feed"}
# Where the preferred column is empty, the next may hold what must not be lost.
_WITH_FALLBACK = (*TEXT_FIELDS, "link")
_PATH_STEP = re.compile(r"[^.\[\]]+")
_SEPARATORS = re.compile(r"(?<=.)[\W_]|^\W")


class Layout(NamedTuple):
    """A source's columns for each field. The first of them that has a value fills the field.

    `twins` are columns that differ only in spelling, and `notes` are for the user. `paths` lead
    from a field's column to a value that is nested in it.
    """

    columns: dict[str, tuple[str, ...]]
    unread: frozenset[str] = frozenset()
    twins: tuple[tuple[str, str], ...] = ()
    notes: frozenset[str] = frozenset()
    paths: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    marks: Mark = Mark.NONE

    @property
    def has_text(self) -> bool:
        return not self.columns.keys().isdisjoint(TEXT_FIELDS)

    def marked(self, marks: Mark) -> "Layout":
        return self._replace(marks=marks)


Chosen = Mapping[Any, str]
Mapper = Callable[[tuple[str, ...]], Layout]


@lru_cache(maxsize=4096)
def spelling(name: str) -> str:
    """A column's name without case, width and separators.

    >>> {spelling(name) for name in ("pubDate", " Pub Date", "pub_date")}
    {'pubdate'}
    """
    return _SEPARATORS.sub("", fold_letters(name))


def map_columns(names: Sequence[str], chosen: Chosen, notes: Sequence[str] = ()) -> Layout:
    """Match column names to fields. `chosen` is `source.columns`, and beats the usual names.

    >>> map_columns(["URL", "Body", "Lede"], {"description": "lede"}).columns
    {'link': ('URL',), 'description': ('Lede',), 'content': ('Body',)}
    >>> map_columns(["post"], {"content": "post.blocks[0].html"}).paths
    {'content': ('blocks', '0', 'html')}
    """
    spelled: dict[str, list[str]] = {}
    for name in names:
        spelled.setdefault(spelling(name), []).append(name)
    taken = {spelling(name) for name in chosen.values()}
    columns, twins, told, paths, marks = {}, [], set(notes), {}, Mark.NONE

    def groups_named(known: str) -> list[list[str]]:
        usual = map(spelling, known.split())
        return [spelled[name] for name in usual if name in spelled and name not in taken]

    for field in FIELDS:
        wanted = chosen.get(field)
        if wanted == "":
            continue
        if wanted and spelling(wanted) not in spelled:
            column, *path = _PATH_STEP.findall(wanted.removeprefix("$.")) or [""]
            if path and spelling(column) in spelled:
                wanted, paths[field] = column, tuple(path)
        if wanted and spelling(wanted) in spelled:
            alike = spelled[spelling(wanted)]
            groups = [[name for name in alike if name == wanted] or alike]
        elif not (groups := groups_named(USUAL_NAMES[field])):
            groups = groups_named(_SPARE_NAMES.get(field, ""))
            marks |= OUTSIDE_ID[field] if groups else Mark.NONE
        groups = groups if field in _WITH_FALLBACK else groups[:1]
        if groups:
            columns[field] = tuple(name for group in groups for name in group)
            twins += [(group[0], other) for group in groups for other in group[1:]]
        if len(groups) > 1:
            told.add(
                f"Of the columns {', '.join(columns[field])}, the first with a value is read as "
                f"{field}. source.columns.{field} chooses one."
            )
    unread = set(names).difference(*columns.values(), [""])
    return Layout(columns, frozenset(unread), tuple(twins), frozenset(told), paths, marks)


def readable_columns(
    source: str, names: Sequence[str], chosen: Chosen, nested: Mapping[str, str]
) -> list[str]:
    """The columns to fetch from a table. `nested` says which are a "list" or a "record"."""
    if chosen.get("content") == EVERY_COLUMN:
        return [name for name in dict.fromkeys(names) if spelling(name)]
    layout = map_columns(names, chosen)
    if not layout.has_text:
        raise InputError(no_text_column(source, names))
    for first, second in layout.twins:
        raise InputError(
            f"{source} has the columns {first!r} and {second!r}. "
            "Keep one, or choose one in source.columns."
        )
    read = []
    for field, columns in layout.columns.items():
        # Without a path, only a record can give a text, and none gives a date or a feed.
        unfit = ("list", "record") if field in OFTEN_NOT_TEXT else ("list",)
        usable = [
            name for name in columns if field in layout.paths or nested.get(name) not in unfit
        ]
        if columns[0] not in usable and field not in OFTEN_NOT_TEXT:
            raise InputError(
                f"{source}: the column {columns[0]} is a list, not text. Set source.columns.{field}"
                f' to a path such as "{columns[0]}.0", to another column, or to "" for none.'
            )
        read += usable
    return list(dict.fromkeys(read))


def no_text_column(source: str, names: Sequence[str]) -> str:
    shown = ", ".join(name[:40] for name in names[:30]) or "none"
    return (
        f"{source} has no column for title, description or content. Its columns are: {shown}.\n"
        "Name the one that holds the text: --set 'source.columns.content=\"NAME\"'"
    )


def folder_fields(path: str) -> dict[str, str]:
    """The fields in a path's Hive-style folder names, where alone some exports keep them.

    `date=` is not among them: it is as often the day of the export.

    >>> folder_fields("/export/split=val/Language=ja/date=2026-03-01/part-0.parquet")
    {'split': 'val', 'lang': 'ja'}
    """
    known = {field: field for field in FIELDS} | {"language": "lang"}
    pairs = [folder.partition("=") for folder in path.split("/")[:-1]]
    return {
        known[spelling(column)]: unquote(value)
        for column, _, value in pairs
        if spelling(column) in known and value not in ("", "__HIVE_DEFAULT_PARTITION__")
    }
