"""A stand-in for a larger corpus: the first run's shards and tables, listed many times over."""

from pathlib import Path

from newsmill.transforms.corpus.manifest import MANIFEST, File, Shard, read_manifest

# These grow with the articles. The other tables have a bounded size for each run.
_GROWING = ("dropped", "edits", "masks", "stripped")


def multiplied(corpus: Path, copies: int, folder: Path) -> Path:
    """Make `folder` that corpus, out of links. `corpus` is not written to.

    Each copy has paths of its own, so that none passes for a file that was counted before.
    """
    manifest = read_manifest(str(corpus))
    for entry in filter(Path.is_dir, corpus.iterdir()):
        # The manifest would count as damaged beside its stored copy.
        if entry.name != "versions":
            (folder / entry.name).symlink_to(entry)
    first = manifest.runs_since_built()[0].run
    shards = [shard for shard in manifest.shards if shard.run == first]
    tables = {name: manifest.tables[name][:1] for name in _GROWING if name in manifest.tables}
    for copy in (f"copy-{number}" for number in range(1, copies)):
        (folder / copy).symlink_to(corpus)
        manifest.shards += [_shard_in(copy, shard) for shard in shards]
        for name, files in tables.items():
            manifest.tables[name] += [_file_in(copy, file) for file in files]
    (folder / MANIFEST).write_text(manifest.model_dump_json())
    return folder


def _shard_in(folder: str, shard: Shard) -> Shard:
    files = {name: _file_in(folder, getattr(shard, name)) for name in ("ids", "documents", "keys")}
    return shard.model_copy(update=files)


def _file_in(folder: str, file: File) -> File:
    return file.model_copy(update={"path": f"{folder}/{file.path}"})
