"""What became of an article."""

from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.sql.connection import open_corpus
from newsmill.sql.output import printable
from newsmill.transforms.base import storage
from newsmill.transforms.corpus import reasons
from newsmill.transforms.corpus.files import checked_path, open_parquet, row_groups
from newsmill.transforms.corpus.manifest import Manifest, Removal, read_manifest
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.errors import InputError
from newsmill.transforms.text.links import canonical_link, typed_link

Fate = dict[str, Any]

COLUMNS = (
    *("fate", "doc_id", "id", "link", "lang", "feed", "run", "n_chars"),
    *("split", "shard", "row", "copies_dropped", "n_tokens", "text", "input_ids", "pieces"),
    *("reason", "detail", "duplicate_of", "kept_id", "kept_link", "kept_split", "kept_title"),
    *("rules", "lost", "evidence", "signals", "removal"),
)

_LABELS = ["doc_id", "id", "link", "lang", "feed", "n_chars"]
_SHOWN_CHARACTERS = 400
_SHOWN_TOKENS = 24

_LINKS = """
SELECT link FROM documents WHERE contains(lower(link), $host)
UNION SELECT link FROM dropped WHERE contains(lower(link), $host)
"""
_MATCHES = "doc_id = $key OR id = $key OR link = $key OR link IN (SELECT unnest($links::VARCHAR[]))"
_KEPT = f"""
SELECT 'kept' AS fate, doc_id, id, link, lang, feed, run, n_chars, split, n_tokens,
       (SELECT count(*) FROM dropped WHERE duplicate_of = documents.doc_id) AS copies_dropped
FROM documents WHERE {_MATCHES} ORDER BY run, doc_id
"""
_DROPPED = f"""
SELECT 'dropped' AS fate, copy.*, kept.id AS kept_id, kept.link AS kept_link,
       kept.split AS kept_split, kept.title AS kept_title
FROM (FROM dropped WHERE {_MATCHES}) AS copy
LEFT JOIN documents AS kept ON kept.doc_id = copy.duplicate_of
ORDER BY copy.run, copy.doc_id
"""
_RULES = """
SELECT doc_id, string_agg(format('{} ({:+} characters)', rule, -removed_chars), ', ' ORDER BY rule)
FROM (SELECT DISTINCT * FROM edits WHERE doc_id IN $doc_ids::VARCHAR[])
GROUP BY doc_id
"""
_LOST = "SELECT doc_id, rule || ': ' || passage FROM stripped WHERE doc_id IN $doc_ids::VARCHAR[]"


def fates(root: str, key: str) -> list[Fate]:
    """What became of each row with this `doc_id`, source's id, or link in any spelling."""
    manifest = read_manifest(root)
    with open_corpus(root, manifest) as db:
        asked = {"key": key, "links": _spellings(db, key)}
        kept, dropped = (
            db.sql(query, params=asked).to_arrow_table().to_pylist() for query in (_KEPT, _DROPPED)
        )
        dropped = dropped if kept or dropped else _removed_and_unseen(root, manifest, key)
        doc_ids = [fate["doc_id"] for fate in kept + dropped]
        rules = dict(db.execute(_RULES, {"doc_ids": doc_ids}).fetchall())
        lost = db.execute(_LOST, {"doc_ids": doc_ids}).fetchall()
        pieces = db.sql("SELECT piece FROM vocab ORDER BY id").to_arrow_table()["piece"]
    if not kept and not dropped:
        raise InputError(
            f"No row that {root} has taken in has {key} as its doc_id, id or link. "
            "Check that it is in the sources, and that it was not held back."
        )
    stored = dict(_stored(root, manifest, kept))
    removals = {removal.label: _described(removal) for removal in manifest.removals}
    for fate in dropped:
        fate["removal"] = removals.get(fate["detail"])
    for fate in kept:
        fate |= stored[fate["doc_id"]]
        fate["pieces"] = pieces.take(pa.array(fate["input_ids"], pa.int64())).to_pylist()
    for fate in kept + dropped:
        fate["rules"] = rules.get(fate["doc_id"])
        fate["lost"] = [passage for doc_id, passage in lost if doc_id == fate["doc_id"]] or None
    return [{name: fate.get(name) for name in COLUMNS} for fate in kept + dropped]


def as_text(fate: Fate) -> str:
    shown = {name: value for name, value in fate.items() if value is not None and name != "fate"}
    if fate["fate"] == "kept":
        heading = f"Kept in {fate['split']}."
        shown["text"] = fate["text"][:_SHOWN_CHARACTERS] + "…" * (
            fate["n_chars"] > _SHOWN_CHARACTERS
        )
        if fate["signals"]:
            shown["signals"] = ", ".join(f"{k} {v}" for k, v in fate["signals"].items())
        for name in ("input_ids", "pieces"):
            first = " ".join(map(str, fate[name][:_SHOWN_TOKENS]))
            shown[name] = first + " …" * (fate["n_tokens"] > _SHOWN_TOKENS)
    else:
        label = printable(reasons.label(fate["reason"], fate["detail"]))
        heading = f"Dropped as {label}: {reasons.why(fate['reason'])}."
    rows = [each for each in shown.items() if each[0] != "lost"]
    rows += [("lost", passage) for passage in fate["lost"] or ()]
    lines = (f"  {name:<15}{printable(str(value))}" for name, value in rows)
    return "\n".join([heading, *lines])


def _described(removal: Removal) -> str:
    how = f"by the condition {removal.where}" if removal.where else "by name"
    undo = "purged for good" if removal.purged else f"--undo {removal.number} puts it back"
    return f"{removal.time:%Y-%m-%d %H:%M} UTC, {how}; {undo}"


def _removed_and_unseen(root: str, manifest: Manifest, key: str) -> list[Fate]:
    """The removed rows with this key that `dropped` lacks, as a rebuild's sources did."""
    found, wanted = {}, typed_link(key)
    for removal in manifest.removals:
        for rows in row_groups(checked_path(root, removal.rows), _LABELS) if removal.rows else ():
            for row in rows.to_pylist():
                has_link = wanted and canonical_link(row["link"] or "") == wanted
                if has_link or key in (row["doc_id"], row["id"], row["link"]):
                    verdict = {"fate": "dropped", "reason": Reason.REMOVED, "detail": removal.label}
                    found[row["doc_id"]] = row | verdict
    return list(found.values())


def _spellings(db: duckdb.DuckDBPyConnection, key: str) -> list[str]:
    if not (wanted := typed_link(key)):
        return []
    links = db.execute(_LINKS, {"host": wanted.partition("/")[0].partition("?")[0]}).fetchall()
    return [link for (link,) in links if canonical_link(link) == wanted]


def _stored(root: str, manifest: Manifest, kept: list[Fate]) -> Iterator[tuple[str, Fate]]:
    """Where these documents lie, with their text, ids and signals."""
    wanted = pa.array([fate["doc_id"] for fate in kept], pa.string())
    homes = {(fate["split"], fate["lang"]) for fate in kept}
    for shard in manifest.shards:
        if (shard.split, shard.lang) not in homes:
            continue
        with open_parquet(f"{root}/{shard.documents.path}") as documents:
            start = 0
            for group in range(documents.num_row_groups):
                doc_ids = documents.read_row_group(group, ["doc_id"])["doc_id"]
                for row in pc.indices_nonzero(pc.is_in(doc_ids, wanted)).to_pylist():
                    names = ["text", *shard.optional_columns]
                    (signals,) = documents.read_row_group(group, names)[row : row + 1].to_pylist()
                    text = signals.pop("text")
                    with storage.open_file(checked_path(root, shard.ids)) as file:
                        ids = pa.ipc.open_file(file).get_batch(group)["input_ids"][row].as_py()
                    location = {"shard": shard.ids.path, "row": start + row}
                    yield (
                        doc_ids[row].as_py(),
                        location | {"text": text, "input_ids": ids, "signals": signals or None},
                    )
                start += len(doc_ids)
