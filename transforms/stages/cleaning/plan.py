"""Which chunks are cleaned into which part, and which parts of an interrupted run stay."""

import json
from dataclasses import dataclass
from datetime import datetime

from newsmill.transforms.base import storage
from newsmill.transforms.base.batches import pack, unit_size
from newsmill.transforms.stages.reading.chunk_files import ChunkFile
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.resume import discard_all_but

# The step, and the folder of its tables. Each has a file for each part.
CLEAN = "clean"
TEXTS_FOLDER = f"{CLEAN}/texts"


@dataclass(frozen=True)
class CleaningPlan:
    """The chunks of each part, and the time from which the rows' ages are counted."""

    parts: dict[int, list[ChunkFile]]
    now: datetime


def plan_parts(files: list[ChunkFile]) -> list[list[ChunkFile]]:
    """The chunks of each part. A worker holds one part in memory."""
    total = sum(file.n_bytes for file in files)
    size = unit_size(total, units=96, least=CHUNK_BYTES // 2, most=32 << 20)
    return list(pack(files, lambda file: file.n_bytes, size))


def plan_cleaning(
    work: WorkFolder, files: list[ChunkFile], began: datetime, now: datetime
) -> CleaningPlan:
    """The plan of the work that `began` in the folder, as far as its chunks are still there.

    If any has changed, only cleaned parts stay: all later steps depend on every row.
    """
    path, found = work.folder("parts.json"), {file.digest: file for file in files}
    earlier = storage.read_if_there(path)
    stored: dict[str, list[str]] = json.loads(earlier or "{}")
    parts = {
        int(number): [found[digest] for digest in digests]
        for number, digests in stored.items()
        if found.keys() >= set(digests)
    }
    if earlier and len(parts) == len(stored) and sum(map(len, parts.values())) == len(files):
        return CleaningPlan(parts, began)
    parts = {number: chunks for number, chunks in parts.items() if _stays(work, number)}
    # First, so that a crash leaves no plan with work that was made by another.
    storage.remove(path)
    discard_all_but(work, CLEAN, parts.keys())
    planned = {file.path for chunks in parts.values() for file in chunks}
    rest = plan_parts([file for file in files if file.path not in planned])
    parts.update(enumerate(rest, max(parts, default=-1) + 1))
    digests = {number: [file.digest for file in chunks] for number, chunks in parts.items()}
    storage.write_bytes(path, json.dumps(digests).encode())
    return CleaningPlan(parts, now)


def _stays(work: WorkFolder, part: int) -> bool:
    """Whether a part was cleaned, has no row that may be old enough by now, and is not spent."""
    counts = work.checkpoint(CLEAN, part)
    is_complete = counts is not None and not json.loads(counts)["held_back"]
    return is_complete and storage.is_file(work.file(TEXTS_FOLDER, part))
