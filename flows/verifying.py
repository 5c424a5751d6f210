"""`newsmill verify`, once its arguments are parsed."""

from functools import partial

from newsmill.flows.progress import Progress
from newsmill.sql.output import printable
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.corpus.versions import begun_versions, newest_version
from newsmill.transforms.errors import HOW_TO_REPAIR, NewsmillError
from newsmill.transforms.stages.publishing.verify import older_faults, verify
from newsmill.transforms.work.staging import CorpusFolder


def verify_corpus(corpus: str) -> None:
    folder, progress = CorpusFolder(storage.absolute(corpus)), Progress()
    manifest, faults = newest_version(folder.root)
    with progress.stage("verify", {}):
        found = verify(folder, manifest, partial(progress.update, "files"))
        older = {k: v for _, each in older_faults(folder, manifest) for k, v in each.items()}
    if faults := found.faults | faults:
        lines = _listed(f"The corpus in {corpus} is damaged.", faults | older)
        raise NewsmillError("\n".join([*lines, HOW_TO_REPAIR]))
    encoded = f"{found.encoded:,} documents were encoded again, and gave their stored ids."
    advice = "--repair mends what it can, and newsmill prune deletes those versions."
    _print(f"{_whole(manifest)} {encoded}", *_listed("Older versions are damaged:", older, advice))


def repair_corpus(corpus: str, *, allow_missing: bool) -> None:
    # Imported late, as a mere check needs neither the readers nor DuckDB's report.
    from newsmill.flows.derived_files import write_derived_files
    from newsmill.flows.run import held
    from newsmill.transforms.stages.publishing.repair import repair

    folder, progress = CorpusFolder(storage.absolute(corpus)), Progress()
    if not begun_versions(folder.root):
        # Refuses a folder without a corpus, before the lock would make one.
        newest_version(folder.root)
    # A tally may have been made from a damaged file.
    write_derived = partial(write_derived_files, folder, progress, afresh=True)
    with held(folder, progress), progress.stage("repair", {}):
        tick = partial(progress.update, "files")
        done = repair(folder, write_derived, tick, allow_missing=allow_missing)
    advice = "Restore them from a backup, or delete those versions with newsmill prune."
    _print(
        *_listed("Mended:", done.mended),
        *_listed("Given up:", done.given_up),
        *_listed("Beyond repair, but only in older versions:", done.older, advice),
    )
    if done.lost:
        lines = _listed("Beyond repair:", done.lost, "Restore them from a backup. Or else:")
        raise NewsmillError("\n".join([*lines, *done.ways_on]))
    _print(_whole(done.manifest))


def _whole(manifest: Manifest) -> str:
    return (
        f"Version {manifest.version} is whole: {len(manifest.files()):,} files, "
        f"{manifest.n_documents:,} documents, "
        f"{manifest.n_tokens:,} tokens."
    )


def _listed(heading: str, faults: dict[str, str], *after: str) -> list[str]:
    """A line for each file under a heading, or no line if there is no file."""
    lines = [f"{path} {fault}." for path, fault in faults.items()]
    return [heading, *lines, *after] if lines else []


def _print(*lines: str) -> None:
    for line in lines:
        print(printable(line))
