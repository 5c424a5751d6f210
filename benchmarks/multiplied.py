"""A stand-in for a larger corpus: the same shards, listed many times over."""

from pathlib import Path

from newsmill.transforms.corpus.manifest import MANIFEST, read_manifest


def multiplied(corpus: Path, copies: int, folder: Path) -> Path:
    """Make `folder` that corpus, out of links. `corpus` is not written to."""
    manifest = read_manifest(str(corpus))
    manifest.shards *= copies
    for entry in filter(Path.is_dir, corpus.iterdir()):
        # The manifest would count as damaged beside its stored copy.
        if entry.name != "versions":
            (folder / entry.name).symlink_to(entry)
    (folder / MANIFEST).write_text(manifest.model_dump_json())
    return folder
