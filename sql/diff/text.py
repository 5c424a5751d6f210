"""A diff in words and tables."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from duckdb import DuckDBPyConnection

from newsmill.sql.output import text_table
from newsmill.sql.report.figures import counted, listed, shortened
from newsmill.transforms.corpus.documents import find_documents
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.corpus.named import NamedCorpus
from newsmill.transforms.corpus.schemas import optional_columns
from newsmill.transforms.settings import changed_settings
from newsmill.transforms.text.edits import shared_start

_CHANGES = ("added", "gone", "changed")
_MOST_KINDS = 8
_CONTEXT = 40

_BY_LANGUAGE = "SELECT change, lang, count(*) FROM changes GROUP BY ALL"
_KINDS = f"""
SELECT why, count(*) AS n, sum(tokens_after - tokens_before), min(doc_id, 3),
       arg_min(former_doc_id, doc_id, 3)
FROM changes WHERE change = ? GROUP BY why ORDER BY n DESC, why LIMIT {_MOST_KINDS}
"""
_FEEDS = """
SELECT coalesce(feed, '(none)'), count(*) AS n FROM changes
WHERE change = ? AND why = ? GROUP BY ALL ORDER BY n DESC, 1
"""
_NEW_DROPS = """
SELECT label, count(*) AS n, min_by(coalesce(link, id, doc_id), doc_id)
FROM new_drops GROUP BY label ORDER BY n DESC, label
"""


def described(db: DuckDBPyConnection, old: NamedCorpus, new: NamedCorpus) -> Iterator[str]:
    for word, side in (("From", old), ("To  ", new)):
        manifest, run = side.manifest, side.manifest.runs[-1]
        yield (
            f"{word} {side.name}@{manifest.version} ({run.kind}, {run.finished:%Y-%m-%d %H:%M} "
            f"UTC): {counted(manifest.n_documents, 'document')}, {manifest.n_tokens:,} tokens"
        )
    if making := [*_making(old.manifest, new.manifest), *_removals(old.manifest, new.manifest)]:
        yield from ("", *making)
    counts = Counter({(change, lang): n for change, lang, n in db.sql(_BY_LANGUAGE).fetchall()})
    yield ""
    if counts:
        yield from _by_language(counts, old.manifest, new.manifest)
    else:
        yield "They have the same documents."
    for change in _CHANGES:
        yield from _kinds(db, change, old, new)
    if drops := db.sql(_NEW_DROPS).fetchall():
        yield from ("", "New rows that were dropped")
        yield from (f"  {label}: {count:,}, such as {name}" for label, count, name in drops)


def _making(old: Manifest, new: Manifest) -> Iterator[str]:
    """How the two were made differently."""
    if old.tokenizer.model.sha256 != new.tokenizer.model.sha256:
        names = (
            f"{each.name} ({each.model.sha256[:12]})" for each in (old.tokenizer, new.tokenizer)
        )
        yield f"The tokenizer is another, and so are the ids: {' -> '.join(names)}"
    for name, (before, after) in changed_settings(
        *(m.runs[-1].settings for m in (old, new))
    ).items():
        yield f"Setting {name}: {before!r} -> {after!r}"
    steps = [
        {*each.steps, *(f"signal {column.name}" for column in optional_columns(each.shards))}
        for each in (old, new)
    ]
    for word, only in (("on", steps[1] - steps[0]), ("off", steps[0] - steps[1])):
        if only:
            yield f"Now {word}: {listed(sorted(only))}"


def _removals(old: Manifest, new: Manifest) -> Iterator[str]:
    known = [{(each.number, each.time) for each in side.removals} for side in (old, new)]
    for each in new.removals:
        took = f"{each.label} ({counted(each.n_documents, 'document')})"
        if (each.number, each.time) not in known[0]:
            yield f"{'Purged' if each.purged else 'Removed'}: {took}"
        elif old.version < each.number <= new.version:
            yield f"Purged, from the older version too: {took}"
    for each in old.removals:
        if (each.number, each.time) not in known[1]:
            yield f"Not in force: {each.label}"


def _by_language(counts: Counter[tuple[str, str]], old: Manifest, new: Manifest) -> Iterator[str]:
    def row(name: str, languages: set[str]) -> list[str]:
        shards = [[s for s in side.shards if s.lang in languages] for side in (old, new)]
        before, after = (sum(shard.n_documents for shard in some) for some in shards)
        changes = (sum(counts[change, lang] for lang in languages) for change in _CHANGES)
        tokens = [sum(shard.n_tokens for shard in some) for some in shards]
        figures = (before, *changes, after, *tokens)
        return [name, *(f"{n:,}" for n in figures)]

    languages = {shard.lang for side in (old, new) for shard in side.shards}
    differing = sorted({lang for _, lang in counts})
    rows = [*(row(lang, {lang}) for lang in differing), row("all", languages)]
    header = ["lang", "documents before", *_CHANGES, "after", "tokens before", "after"]
    yield from text_table(header, rows, [False, *[True] * 7])


def _kinds(
    db: DuckDBPyConnection, change: str, old: NamedCorpus, new: NamedCorpus
) -> Iterator[str]:
    """Each cause of a change, with its size, its feeds and some examples."""
    kinds = db.execute(_KINDS, [change]).fetchall()
    names = ["id", "link", "text", "split", "lang", "n_tokens"]
    after, before = (
        find_documents(
            side.root,
            side.shards_not_in(other),
            [doc_id for kind in kinds for doc_id in kind[at] or () if doc_id],
            names,
        )
        for side, other, at in ((new, old, 3), (old, new, 4))
    )
    for why, count, tokens, doc_ids, former_ids in kinds:
        feeds = db.execute(_FEEDS, [change, why]).fetchall()
        yield ""
        yield f"{change.capitalize()}, {why}: {counted(count, 'document')}, {tokens:+,} tokens"
        yield f"  feeds: {listed([f'{shortened(feed)} {n:,}' for feed, n in feeds], 4)}"
        for doc_id, former in zip(doc_ids, former_ids or [None] * len(doc_ids), strict=True):
            yield from _example(before.get(former), None if change == "gone" else after[doc_id])


def _example(old: dict[str, Any] | None, new: dict[str, Any] | None) -> Iterator[str]:
    row = new or old
    assert row
    yield f"  {row['link'] or row['id'] or row['doc_id']}"
    if old and new and old["text"] != new["text"]:
        start = max(0, shared_start(old["text"], new["text"]) - _CONTEXT)
        for sign, each in (("-", old), ("+", new)):
            yield f"    {sign} {'…' * (start > 0)}{shortened(each['text'][start:], 4 * _CONTEXT)}"
    else:
        yield f"    {shortened(row['text'], 3 * _CONTEXT)}"
    for name in ("split", "lang", "n_tokens") if old and new else ():
        if old and new and old[name] != new[name]:
            yield f"    {name}: {old[name]} -> {new[name]}"
