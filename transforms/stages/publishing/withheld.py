"""The removed articles, as a run needs them to keep them and their copies out."""

from collections.abc import Iterator
from dataclasses import dataclass

from newsmill.transforms.corpus.files import checked_path, open_parquet
from newsmill.transforms.corpus.manifest import Removal
from newsmill.transforms.work.part_files import PublishedPart
from newsmill.transforms.work.parts import FIRST_WITHHELD_PART, Parts
from newsmill.transforms.work.run import Run


@dataclass(frozen=True)
class Withheld:
    """Removed documents as parts, which win against any copy, and the removal of each part."""

    parts: Parts
    removals: dict[int, Removal]


def open_withheld(run: Run) -> Withheld:
    found = dict(enumerate(_parts(run), FIRST_WITHHELD_PART))
    return Withheld(
        Parts({number: part for number, (part, _) in found.items()}),
        {number: removal for number, (_, removal) in found.items()},
    )


def _parts(run: Run) -> Iterator[tuple[PublishedPart, Removal]]:
    for removal in run.change.removals:
        for file in removal.withheld:
            with open_parquet(path := checked_path(run.folder.root, file)) as parquet:
                count = parquet.metadata.num_rows
            if count:
                yield PublishedPart(count, path, path), removal
