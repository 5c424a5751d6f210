"""`newsmill remove`, once its arguments are parsed."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import groupby

import pyarrow as pa
import typer

from newsmill.flows.derived_files import write_derived_files
from newsmill.flows.progress import Progress
from newsmill.flows.run import held
from newsmill.sql.output import printable, text_table
from newsmill.sql.report.figures import counted, share, shortened
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.documents import find_documents
from newsmill.transforms.corpus.manifest import Manifest, read_manifest
from newsmill.transforms.corpus.versions import check_newest
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.removing.holders import Holders
from newsmill.transforms.stages.removing.remove import Plan, plan_removal, remove
from newsmill.transforms.stages.removing.restore import Restorer
from newsmill.transforms.work.staging import CorpusFolder

_EXAMPLES = 5
_FEEDS = 10


def remove_articles(
    corpus: str, keys: Sequence[str], where: str | None, reason: str, *, purge: bool, dry_run: bool
) -> None:
    progress = Progress()
    with _opened(corpus, progress, dry_run) as (folder, base):
        current = Holders.of_version(folder, base)
        if not (plan := plan_removal(current, base, keys, where, reason, purge=purge)):
            return _print("All of that has been removed before. The corpus is unchanged.")
        _print(*_described(plan), "")
        if dry_run:
            return _print("Nothing was written.")
        if purge and sys.stdin.isatty() and not typer.confirm("This cannot be undone. Go on?"):
            raise InputError("Nothing was removed.")
        with progress.stage("remove", {}):
            remove(plan, partial(write_derived_files, folder, progress))
    number = plan.removal.number
    _print(
        f"Published version {number}, and erased the text from all older ones."
        if purge
        else f"Published version {number}. Older versions stay as they are. "
        f"To undo it: newsmill remove {shlex.quote(corpus)} --undo {number}"
    )
    return None


def undo_removal(corpus: str, number: int, *, dry_run: bool) -> None:
    progress = Progress()
    with _opened(corpus, progress, dry_run) as (folder, base):
        restorer = Restorer.checked(folder, base, number)
        removal = restorer.removal
        _print(f"Undoes {removal.label}, which took {counted(removal.n_documents, 'document')}.")
        if dry_run:
            return _print("Nothing was written.")
        with progress.stage("restore", {}):
            manifest = restorer.restore(partial(write_derived_files, folder, progress))
    record = manifest.runs[-1]
    _print(f"Published version {record.run}, with {counted(record.kept, 'document')} more.")
    if record.rows_in < 0:
        _print(
            f"It had also kept {counted(-record.rows_in, 'row')} out of later runs. "
            "The next run takes them in, if its sources have them."
        )
    return _print(*record.warnings[1:])


@contextmanager
def _opened(
    corpus: str, progress: Progress, dry_run: bool
) -> Iterator[tuple[CorpusFolder, Manifest]]:
    folder = CorpusFolder(storage.absolute(corpus))
    # Refuses a folder without a corpus, before the lock would make one.
    read_manifest(folder.root)
    with nullcontext() if dry_run else held(folder, progress):
        check_newest(folder.root)
        yield folder, read_manifest(folder.root)


def _described(plan: Plan) -> Iterator[str]:
    removal, tokens = plan.removal, plan.base.n_tokens
    yield (
        f"Takes {counted(removal.n_documents, 'document')} with {removal.n_tokens:,} tokens "
        f"({share(removal.n_tokens, tokens, 2)} of the corpus) out of {plan.n_shards} of "
        f"{counted(len(plan.base.shards), 'shard')}, and {counted(plan.n_drops, 'dropped row')}."
    )
    if len(plan.documents):
        yield from ("", *_by_feed(plan.documents), "", "Such as:")
        yield from _listed(plan, sorted(plan.documents["doc_id"].to_pylist())[:_EXAMPLES])
    yield ""
    yield "They and their copies stay out of later runs and rebuilds."
    if len(plan.targets.links):
        yield "So does all else under their links."
    if not len(plan.documents):
        yield "A row that was only ever a drop has no stored text, so its copies are not known."
    if removal.stands:
        yield "Every later article that meets the condition stays out too."
    elif plan.has_condition:
        cause = "is known only after filtering" if removal.where else "may be what is erased"
        yield f"The condition does not apply to later articles, as what it reads {cause}."
    if removal.purged:
        yield from _purge_notes(plan)


def _by_feed(documents: pa.Table) -> Iterator[str]:
    groups = documents.group_by(["feed", "lang"]).aggregate(
        [([], "count_all"), ("n_tokens", "sum")]
    )
    order = [("n_tokens_sum", "descending"), ("feed", "ascending"), ("lang", "ascending")]
    rows = [
        [shortened(feed or "(none)", 60), lang, f"{count:,}", f"{tokens:,}"]
        for feed, lang, count, tokens in zip(
            *groups.sort_by(order)[:_FEEDS].to_pydict().values(), strict=True
        )
    ]
    yield from text_table(["feed", "lang", "documents", "tokens"], rows, [False, False, True, True])
    if len(groups) > _FEEDS:
        yield f"and {len(groups) - _FEEDS:,} more"


def _listed(plan: Plan, doc_ids: list[str]) -> Iterator[str]:
    root, names = plan.holders.folder.root, ["id", "link", "title"]
    found = find_documents(root, plan.base.shards, doc_ids, names)
    for row in map(found.__getitem__, doc_ids):
        title = shortened(str(row["title"] or ""), 70)
        yield f"  {row['link'] or row['id'] or row['doc_id']}  {title}".rstrip()


def _purge_notes(plan: Plan) -> Iterator[str]:
    yield "Their text is erased from every version. Exports and the tokenizer stay as they are."
    if plan.phrases is None:
        yield "They are too many to look for their titles in what other articles have lost."
    if plan.quoting:
        yield f"Documents that stay and quote them: {len(plan.quoting):,}. Most of all:"
        most = sorted(plan.quoting, key=lambda doc_id: (-plan.quoting[doc_id], doc_id))
        yield from _listed(plan, most[:_EXAMPLES])
    if not plan.ended:
        yield "It ends no saved loader state."
        return
    yield "It ends the saved loader states that use any of these. All others still resume."
    for concerned, group in groupby(plan.ended, plan.ended.__getitem__):
        versions, uses = list(group), (f"{split} in {lang}" for split, lang in sorted(concerned))
        noun = "versions" if len(versions) > 1 else "version"
        yield f"  {noun} {', '.join(map(str, versions))}: {', '.join(uses)}"


def _print(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)
