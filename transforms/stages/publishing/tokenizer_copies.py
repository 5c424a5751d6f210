"""The corpus's model and vocabulary, at the fixed paths at which users look for them."""

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.stages.tokenizer.vocab import vocab_file
from newsmill.transforms.work.staging import CorpusFolder

MODEL_COPY = "tokenizer/tokenizer.model"
VOCAB_COPY = "tokenizer/tokenizer.vocab"


def wrong_copies(folder: CorpusFolder, manifest: Manifest) -> dict[str, bytes]:
    """The right bytes for each copy that lacks them. Raises `Damaged` if the originals are."""
    model = storage.read_bytes(folder.checked_path(manifest.tokenizer.model))
    vocab = pa.concat_tables(folder.read_parquet(manifest.tokenizer.vocab))
    copies = {MODEL_COPY: model, VOCAB_COPY: vocab_file(vocab)}
    return {
        name: data
        for name, data in copies.items()
        if storage.read_if_there(folder.published(name)) != data
    }


def copy_tokenizer(folder: CorpusFolder, manifest: Manifest) -> None:
    for name, data in wrong_copies(folder, manifest).items():
        storage.write_bytes(folder.published(name), data, durable=True)
