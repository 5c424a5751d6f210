"""The part of `kills.py` that flips a bit in a file of a corpus, or cuts one, kind after kind.

Every reader and a night's run must then refuse, or give what they give on the whole corpus. And
after `verify --repair` and the commands that it names, no row may be lost, repeated or wrong.
"""

import hashlib
import io
import random
import re
import shlex
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path

from newsmill.flows.cli import app
from newsmill.sql import connect
from newsmill.sql.query import clear_errors
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.loader import Loader

# Each run replaces these.
DERIVED = ("views.sql", "report.html", "report.md", "tallies.zip")
REPLACED = (*DERIVED, "manifest.json", "tokenizer/tokenizer.model", "tokenizer/tokenizer.vocab")
VIEWS = ("documents", "dropped", "vocab", "boilerplate", "cleaning", "edits")
DOCUMENTS = "SELECT doc_id, id, link, lang, feed, split, text, input_ids FROM documents"
ROWS = "SELECT doc_id FROM documents UNION ALL SELECT doc_id FROM dropped"


def newsmill(*arguments: object) -> str:
    """A command's output. In this process, which spares starting Python and Beam each time."""
    with redirect_stdout(out := io.StringIO()), redirect_stderr(io.StringIO()):
        status = app(list(map(str, arguments)), standalone_mode=False)
    assert not status, f"{arguments} ended with {status}."
    return out.getvalue()


def hashes(folder: Path) -> dict[str, str]:
    paths = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return {
        name: hashlib.sha256(path.read_bytes()).hexdigest()
        for name, path in sorted(paths.items())
        if not name.startswith("newsmill-work")
    }


def batches(corpus: Path, version: int | None) -> list[bytes]:
    loaders = (
        Loader(corpus, seq_len=4096, batch_size=8, split=split, version=version)
        for split in ("train", "val", "test")
    )
    return [batch.targets.tobytes() for loader in loaders for batch in loader]


def exported(corpus: Path, kind: str) -> dict[str, str]:
    shutil.rmtree(to := corpus.with_name("export"), ignore_errors=True)
    newsmill("export", corpus, "--format", kind, "--to", to)
    return hashes(to)


def viewed(corpus: Path) -> list[list[tuple]]:
    with clear_errors(), connect(corpus) as db:
        return [db.sql(f"FROM {view} ORDER BY ALL").fetchall() for view in VIEWS]


def held(corpus: Path) -> list[list[tuple]]:
    """The documents and the rows taken in, which do not depend on the run that took them."""
    with connect(corpus) as db:
        return [db.sql(f"{query} ORDER BY ALL").fetchall() for query in (DOCUMENTS, ROWS)]


READERS: dict[str, Callable[[Path], object]] = {
    "the loader": partial(batches, version=None),
    "the loader of version 1": partial(batches, version=1),
    "an export of ids": partial(exported, kind="megatron"),
    "an export of text": partial(exported, kind="parquet"),
    "SQL": viewed,
}


def files_by_kind(corpus: Path) -> dict[str, list[str]]:
    manifest = read_manifest(str(corpus))
    current, kinds = {file.path for file in manifest.files()}, defaultdict(list)
    for name in hashes(corpus):
        if name == manifest.tokenizer.model.path:
            kind = "the model"
        elif name in REPLACED or name.startswith("versions/"):
            kind = name
        else:
            kind = name.partition("/")[0] + re.sub(r".*?([a-z]*\.[a-z]+)$", r"/*\1", name)
            kind = re.sub(r"[a-f]*\.model", ".model", kind) + " (older)" * (name not in current)
        kinds[kind].append(name)
    return kinds


def flipped(data: bytes, chance: random.Random) -> bytes:
    changed = bytearray(data)
    changed[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    return bytes(changed)


def cut(data: bytes, chance: random.Random) -> bytes:
    return data[: chance.randrange(len(data))]


class Trial:
    """A whole corpus of three versions, and the right results for its harmed copies."""

    def __init__(self, work: Path, sources: list[str], options: list[str]) -> None:
        self.whole, self.sources, self.options = work / "whole", sources, options
        # The retraining leaves files that only an older version has.
        for arguments in (sources[:1], ["--retrain"], sources[:2]):
            self.run(self.whole, *arguments)
        self.files = hashes(self.whole)
        self.read = {name: reader(self.whole) for name, reader in READERS.items()}
        self.run(after := self.copy(), *sources)
        self.viewed, self.held = viewed(after), [held(self.whole), held(after)]

    def run(self, corpus: Path, *arguments: str) -> None:
        newsmill("run", *arguments, "--out", corpus, "--workers", 1, *self.options)

    def copy(self, changes: dict[str, bytes] | None = None) -> Path:
        shutil.rmtree(corpus := self.whole.with_name("harmed"), ignore_errors=True)
        shutil.copytree(self.whole, corpus)
        for name, data in (changes or {}).items():
            (corpus / name).write_bytes(data)
        return corpus

    def readers_that_refuse(self, name: str, data: bytes) -> int:
        corpus, agreeing = self.copy({name: data}), 0
        for reader, read in READERS.items():
            with suppress(NewsmillError):
                assert read(corpus) == self.read[reader], f"{reader} gave a wrong result."
                agreeing += 1
        return len(READERS) - agreeing

    def night(self, name: str, data: bytes) -> str:
        before = hashes(corpus := self.copy({name: data}))
        try:
            self.run(corpus, *self.sources)
        except NewsmillError:
            assert hashes(corpus) == before, "A run that was refused changed the corpus."
            return "the night was refused"
        changed = {path for path, _ in before.items() - hashes(corpus).items()}
        assert changed <= set(REPLACED), f"The run overwrote some of {changed}."
        # With the file put back, only damage that has spread can show.
        if name not in REPLACED:
            shutil.copy(self.whole / name, corpus / name)
        newsmill("verify", corpus)
        assert viewed(corpus) == self.viewed, "The damage spread into the night's version."
        return "the night was right"

    def repair(self, name: str, data: bytes) -> str:
        corpus, right = self.copy({name: data}), self.held[0]
        if name in {file.path for file in read_manifest(str(self.whole)).files()}:
            assert name in refusal("verify", corpus), "verify did not name the file."
        told, now = refusal("verify", corpus, "--repair"), hashes(corpus)
        if now == self.files:
            return "restored to the byte"
        if told:
            [way_on] = re.findall(r"^newsmill (.*?) (?:goes on|measures) ", told, re.M)
            if way_on.startswith("run"):
                newsmill(*shlex.split(way_on), "--workers", 1, *self.options)
                outcome = "measured again"
            else:
                newsmill(*shlex.split(way_on))
                self.run(corpus, *self.sources[:2])
                outcome = "given up and read again"
        elif now.keys() == self.files.keys():
            outcome = "left, as the current version is whole"
        else:
            # New keys show only in what the next night makes of them.
            self.run(corpus, *self.sources)
            outcome, right = "made again with other bytes", self.held[1]
        newsmill("verify", corpus)
        assert held(corpus) == right, "Rows are lost, repeated or wrong."
        return outcome


def refusal(*arguments: object) -> str:
    """The message with which a command fails, which is empty if it does not."""
    try:
        newsmill(*arguments)
    except NewsmillError as error:
        return str(error)
    return ""


def harm_files(
    work: Path, sources: list[str], options: list[str], count: int, chance: random.Random
) -> None:
    trial = Trial(work, sources, options)
    kinds, counts = files_by_kind(trial.whole), Counter()
    for kind, harm in islice(cycle(product(kinds, (flipped, cut))), count):
        name = chance.choice(kinds[kind])
        print(f"{name} is {harm.__name__}: ", end="", flush=True)
        data = harm((trial.whole / name).read_bytes(), chance)
        refusing = trial.readers_that_refuse(name, data)
        outcomes = trial.night(name, data), trial.repair(name, data)
        print(f"{refusing} readers refused; {'; '.join(outcomes)}")
        counts.update([harm.__name__, *outcomes])
        counts.update({"readers refused": refusing, "readers were right": len(READERS) - refusing})
    print(f"{count} faults in {len(kinds)} kinds of file: {', '.join(kinds)}")
    print(dict(counts))
