"""One export, from the manifest to the finished folder."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import CARD, Manifest, read_manifest
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.export.card import SELECTION, dataset_card
from newsmill.transforms.tools.export.flat import write_llmc, write_nanogpt
from newsmill.transforms.tools.export.formats import ExportFormat
from newsmill.transforms.tools.export.megatron import write_megatron
from newsmill.transforms.tools.export.parquet import write_parquet
from newsmill.transforms.tools.export.subset import Advance, Subset, subsets_of
from newsmill.transforms.tools.export.target import staged
from newsmill.transforms.tools.loader.choice import Choice, within_budget
from newsmill.transforms.tools.loader.selection import checked_path, end_of_document
from newsmill.transforms.tools.loader.stream import Stream, Window


@dataclass(frozen=True)
class Export:
    """A planned export, ready to write. `eos_id` is None for Parquet, which holds no ids.

    `selection` has the arguments that chose its documents, if any did.
    """

    root: str
    manifest: Manifest
    format: ExportFormat
    subsets: list[Subset]
    seed: int
    eos_id: int | None
    selection: dict[str, object]

    @property
    def vocab_size(self) -> int:
        return max(self.manifest.tokenizer.vocab_size, (self.eos_id or 0) + 1)

    def tokens(self, subset: Subset) -> int:
        return subset.tokens_with_eos - (subset.documents if self.eos_id is None else 0)

    def write(self, folder: str, card: str, progress: Callable[[str, int, int], None]) -> None:
        """Write the export. `card` is the data card of its version."""
        done, total = 0, sum(subset.documents for subset in self.subsets)

        def advance(documents: int) -> None:
            nonlocal done
            done += documents
            progress("documents", done, total)

        model = storage.read_bytes(checked_path(self.root, self.manifest.tokenizer.model))
        with staged(folder) as staging:
            for subset in self.subsets:
                self._write_subset(f"{staging}/{subset.stem}", subset, advance)
            beside = {"tokenizer.model": model, "export.json": self._description().encode()}
            beside[CARD] = (card + SELECTION * bool(self.selection)).encode()
            if self.format == ExportFormat.PARQUET:
                readme = dataset_card(self.manifest, self.subsets, bool(self.selection), card)
                beside["README.md"] = readme.encode()
            for name, data in beside.items():
                storage.write_bytes(f"{staging}/{name}", data, durable=True)

    def _write_subset(self, stem: str, subset: Subset, advance: Advance) -> None:
        match self.format:
            case ExportFormat.MEGATRON:
                write_megatron(stem, self._windows(subset, advance), self.vocab_size)
            case ExportFormat.NANOGPT:
                write_nanogpt(stem, self._windows(subset, advance), self.vocab_size)
            case ExportFormat.LLMC:
                write_llmc(stem, self._windows(subset, advance), subset.tokens_with_eos)
            case ExportFormat.PARQUET:
                write_parquet(stem, self.root, subset, self.seed, advance)

    def _windows(self, subset: Subset, advance: Advance) -> Iterator[Window]:
        assert self.eos_id is not None
        tokenizer = self.manifest.tokenizer
        stream = Stream(self.root, subset.chosen, tokenizer, eos_id=self.eos_id, seed=self.seed)
        for window in stream.first_epoch():
            advance(len(window.lengths))
            yield window

    def _description(self) -> str:
        description = {
            "format": self.format,
            "version": self.manifest.version,
            "seed": self.seed,
            **self.selection,
            "vocab_size": self.vocab_size,
            "eos_id": self.eos_id,
            "tokenizer_sha256": self.manifest.tokenizer.model.sha256,
            "parts": {
                subset.stem: {"documents": subset.documents, "tokens": self.tokens(subset)}
                for subset in self.subsets
            },
        }
        return json.dumps(description, indent=1) + "\n"


def plan_export(
    corpus: str,
    format: ExportFormat,
    *,
    by_language: bool = False,
    seed: int = 0,
    eos_id: int | None = None,
    version: int | None = None,
    where: str | None = None,
    repeat: Mapping[str, float] | None = None,
    max_tokens: int | None = None,
) -> Export:
    """`where` selects from all splits. `repeat` and `max_tokens` are for `train` alone."""
    root = storage.absolute(corpus)
    manifest = read_manifest(root, version)
    if format != ExportFormat.PARQUET:
        eos_id = end_of_document(root, manifest, eos_id, "--eos-id")
    elif eos_id is not None:
        raise InputError("--eos-id has no use with parquet, which holds text and no ids.")
    choice, shards = Choice.checked(root, manifest, where, repeat), manifest.shards
    train = choice.of((s for s in shards if s.n_documents and s.split == "train"), seed)
    train = within_budget(root, train, max_tokens, seed) if max_tokens else train
    held_out = (s for s in shards if s.n_documents and s.split != "train")
    subsets = subsets_of([*train, *replace(choice, repeats=()).of(held_out, seed)], by_language)
    asked = {"where": where, "repeat": repeat, "max_tokens": max_tokens}
    selection: dict[str, object] = {name: value for name, value in asked.items() if value}
    if not subsets or (selection and not train):
        raise InputError(
            f"No document of train is chosen by {selection}."
            if selection
            else "The corpus has no documents."
        )
    export = Export(root, manifest, format, subsets, seed, eos_id, selection)
    if format in (ExportFormat.NANOGPT, ExportFormat.LLMC) and export.vocab_size > 2**16:
        raise InputError(
            f"{format} stores ids in 16 bits, which hold 65,536, but the vocabulary has "
            f"{export.vocab_size:,}. Use --format megatron or the loader."
        )
    return export
