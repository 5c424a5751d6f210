"""The last stage: making a run's files a corpus."""

from newsmill.transforms import hashing
from newsmill.transforms.corpus.folder import CorpusFolder
from newsmill.transforms.corpus.manifest import (
    FORMAT_VERSION,
    File,
    Manifest,
    RunRecord,
    Shard,
    Tokenizer,
    Versions,
    write_manifest,
)
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.text import compose


def publish(
    folder: CorpusFolder,
    run: RunRecord,
    tokenizer: Tokenizer,
    shards: list[Shard],
    tables: dict[str, File],
) -> Manifest:
    """Write the manifest, but only if every row that was read is accounted for."""
    if run.kept + sum(run.dropped.values()) != run.rows_in:
        raise NewsmillError(
            f"{run.rows_in:,} rows were read, but {run.kept:,} were kept and "
            f"{sum(run.dropped.values()):,} dropped. This is a bug. Nothing was published."
        )
    manifest = Manifest(
        versions=Versions(format=FORMAT_VERSION, cleaning=compose.VERSION, hashes=hashing.VERSION),
        tokenizer=tokenizer,
        shards=sorted(shards, key=lambda shard: shard.ids.path),
        tables={name: [file] for name, file in tables.items()},
        runs=[run],
    )
    write_manifest(folder.root, manifest)
    return manifest
