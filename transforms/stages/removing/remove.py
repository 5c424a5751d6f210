"""Removing articles: saying what would go, and publishing a version without it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import flags, whole
from newsmill.transforms.corpus.documents import checked_condition
from newsmill.transforms.corpus.files import check_sizes
from newsmill.transforms.corpus.manifest import Manifest, Removal, Shard
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.publishing.amend import amended
from newsmill.transforms.stages.publishing.publish import WriteDerived, publish
from newsmill.transforms.stages.removing import erase
from newsmill.transforms.stages.removing.holders import Holders, are_among, older_versions
from newsmill.transforms.stages.removing.phrases import phrases_of
from newsmill.transforms.stages.removing.quotes import quoting_documents
from newsmill.transforms.stages.removing.rewrite import Rewriter
from newsmill.transforms.stages.removing.targets import Targets, find_targets
from newsmill.transforms.stages.removing.withhold import with_its_files
from newsmill.transforms.stages.steps import early_columns
from newsmill.transforms.work.resume import discard

_SHOWN = ("doc_id", "lang", "feed", "n_tokens")


@dataclass(frozen=True)
class Plan:
    """A removal that has not been made yet.

    It takes the current version's `documents`, from `n_shards` shards, and `n_drops` of its drops.
    `ended` has, for each version that a purge changes, the splits and languages concerned.
    `quoting` counts the purged sentences in each document that stays. `phrases` are erased from
    the notes on other articles, unless there were too many.
    """

    base: Manifest
    holders: Holders
    removal: Removal
    targets: Targets
    documents: pa.Table
    has_condition: bool
    n_shards: int
    n_drops: int
    ended: dict[int, set[tuple[str, str]]]
    quoting: Counter[str]
    phrases: list[str] | None


def plan_removal(
    current: Holders,
    base: Manifest,
    keys: Collection[str],
    where: str | None,
    reason: str,
    *,
    purge: bool,
) -> Plan | None:
    """None if all of it has been removed before. It writes nothing."""
    folder = current.folder
    check_sizes(folder.root, base.files())
    condition = None if where is None else checked_condition(folder.root, base, where, "--where")
    holders = Holders.of_all_versions(folder, base) if purge else current
    targets = find_targets(holders, keys, condition, purge=purge)
    is_repeated = any(each.where == where for each in base.removals if where)
    if not len(targets.doc_ids) and not is_repeated:
        raise InputError(f"No document meets --where {where!r}. Nothing was removed.")
    targets = replace(targets, doc_ids=_not_yet_removed(current, base, targets.doc_ids, purge))
    if not len(targets.doc_ids):
        return None

    by_shard = [_documents_in(current, shard, targets.doc_ids) for shard in base.shards]
    documents = pa.concat_tables(by_shard)
    if len(documents) == base.n_documents:
        raise InputError("That is every document of the corpus. Nothing was removed.")
    read = set(condition.columns if condition else ())
    # The condition may quote what is to be erased.
    stored = None if purge and read & {"text", "title", "input_ids"} else where
    removal = Removal(
        number=base.version + 1,
        time=datetime.now(UTC),
        reason=reason,
        where=stored,
        stands=bool(stored) and read <= set(early_columns(current.columns).names),
        purged=purge,
        n_documents=len(documents),
        n_tokens=pc.sum(documents["n_tokens"], min_count=0).as_py(),
        rows=None,
        withheld=[],
    )
    drops = (are_among(rows["doc_id"], targets.doc_ids).sum() for rows in current.read_drops())
    return Plan(
        base,
        holders,
        removal,
        targets,
        documents,
        has_condition=bool(condition),
        n_shards=sum(map(bool, by_shard)),
        n_drops=int(sum(drops)),
        ended=_ended(holders, base, targets.doc_ids) if purge else {},
        quoting=quoting_documents(holders, current, targets.doc_ids) if purge else Counter(),
        phrases=phrases_of(holders, targets.doc_ids) if purge else [],
    )


def remove(plan: Plan, write_derived: WriteDerived) -> None:
    """Publish the version without the articles. The caller has locked the folder."""
    folder, targets = plan.holders.folder, plan.targets
    # An interrupted run's work is of no use on another version, and may hold the text.
    for work in (folder.reading, folder.work):
        discard(work)
    removal = with_its_files(plan.holders, plan.removal, targets)
    rewriter = Rewriter.of_removal(
        folder, removal, targets.doc_ids, targets.origins, plan.phrases or []
    )
    changed, dropped = rewriter.version(plan.base, is_older=False)
    changed.removals = [*changed.removals, removal]
    manifest = amended(plan.base, changed, "remove", removal.number, dropped)
    if removal.purged:
        erase.begin(rewriter)
    publish(folder, manifest, write_derived)
    if removal.purged:
        erase.from_older_versions(rewriter, manifest)


def _not_yet_removed(current: Holders, base: Manifest, doc_ids: pa.Array, purge: bool) -> pa.Array:
    """Those that no removal has taken, or for a purge, that none has purged."""
    done = {each.label for each in base.removals if each.purged or not purge}
    for drops in current.read_drops():
        is_done = flags(pc.equal(drops["reason"], Reason.REMOVED))
        is_done &= are_among(drops["detail"], pa.array(done, pa.string()))
        doc_ids = doc_ids.filter(~are_among(doc_ids, whole(drops["doc_id"].filter(is_done))))
    return doc_ids


def _documents_in(holders: Holders, shard: Shard, doc_ids: pa.Array) -> pa.Table:
    tables = holders.read(shard, _SHOWN)
    return pa.concat_tables(rows.filter(are_among(rows["doc_id"], doc_ids)) for rows in tables)


def _ended(holders: Holders, base: Manifest, doc_ids: pa.Array) -> dict[int, set[tuple[str, str]]]:
    shards = (each for each in holders.documents if isinstance(each, Shard))
    concerned = {s.documents.path for s in shards if len(_documents_in(holders, s, doc_ids))}
    ended = {
        version.version: {
            (s.split, s.lang) for s in version.shards if s.documents.path in concerned
        }
        for version in (base, *older_versions(holders.folder.root, base))
    }
    return {version: ended[version] for version in sorted(ended) if ended[version]}
