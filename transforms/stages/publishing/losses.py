"""The files that no repair can make again: what each held, and a version without them."""

from collections import Counter
from collections.abc import Collection

from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.stages.publishing.amend import amended
from newsmill.transforms.stages.publishing.tokenizer_copies import MODEL_COPY
from newsmill.transforms.work.staging import CorpusFolder


def dispensable(manifest: Manifest, lost: Collection[str]) -> dict[str, str]:
    """The lost files that a corpus can go on without, and what each held."""
    held = {
        file.path: f"it held {shard.n_documents:,} {shard.lang} documents of {shard.split}"
        if file is shard.documents
        else f"it is made from {shard.documents.path}"
        for shard in manifest.shards
        if shard.documents.path in lost
        for file in shard.files()
    } | {
        file.path: f"it held rows of the table {name}"
        for name, files in manifest.tables.items()
        for file in files
    }
    held |= {
        file.path: f"it kept out the articles of {removal.label}"
        for removal in manifest.removals
        for file in removal.files()
    }
    held |= {x.items.path: f"it kept out the benchmark {x.name}" for x in manifest.benchmarks}
    return {path: what for path, what in held.items() if path in lost}


def ways_on(root: str, manifest: Manifest, lost: Collection[str]) -> list[str]:
    """The commands that go on without these files of the manifest, in their order."""
    ways, tokenizer = [], manifest.tokenizer
    if dispensable(manifest, lost):
        ways.append(way_without(root))
    if tokenizer.model.path in lost:
        ways.append(
            f"newsmill run --out {root} --retrain makes a new tokenizer from the stored text, "
            f"which may give other ids. To keep the old one, put a copy at {MODEL_COPY}, as each "
            "export has one, and repair again."
        )
    elif any(file.path in lost for file in tokenizer.files()):
        ways.append(
            f"newsmill run --out {root} --retrain --tokenizer {root}/{MODEL_COPY} measures the "
            "same tokenizer again, and gives the same ids."
        )
    return ways or [f"newsmill run SOURCE... --out {root} --rebuild makes all of it anew."]


def way_without(root: str) -> str:
    return (
        f"newsmill verify {root} --repair --allow-missing goes on without what is lost. The next "
        "run then takes in those articles again, as far as its sources have them."
    )


def repaired_version(
    folder: CorpusFolder, mended: Manifest, run: int, given_up: Collection[str], notes: list[str]
) -> Manifest:
    """Version `run`: the mended manifest, without the files that are `given_up`."""
    shards = [shard for shard in mended.shards if shard.documents.path not in given_up]
    if not shards:
        raise NewsmillError(f"No document of {folder.root} is left. Run into a new folder.")
    tables = {
        name: left
        for name, files in mended.tables.items()
        if (left := [file for file in files if file.path not in given_up])
    }
    removals = [each.without(given_up) for each in mended.removals]
    new = mended.model_copy(update={"shards": shards, "tables": tables, "removals": removals})
    new.benchmarks = [each for each in mended.benchmarks if each.items.path not in given_up]
    has_all_drops = tables.get(DROPPED.name) == mended.tables.get(DROPPED.name)
    dropped = {} if has_all_drops else _change_in_drops(folder, new)
    return amended(mended, new, "repair", run, dropped, notes)


def _change_in_drops(folder: CorpusFolder, manifest: Manifest) -> dict[str, int]:
    """For each reason, the drops that the manifest's files hold, less those that its runs made."""
    counts: Counter[str] = Counter()
    for table in folder.read_table(manifest, DROPPED, ["reason"]):
        counts.update(table["reason"].to_pylist())
    for run in manifest.runs_since_built():
        counts.subtract(run.dropped)
    return counts
