"""The models in a corpus's `tokenizer` folder."""

import hashlib

from sentencepiece import SentencePieceProcessor

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.comparison import Candidate
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.corpus.schemas import VOCAB
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.tokenizer.vocab import vocab_table
from newsmill.transforms.work.staging import CorpusFolder


def read_given_model(path: str) -> bytes:
    if not storage.is_file(path):
        raise InputError(f"--tokenizer {path} is not a file. Name a SentencePiece .model file.")
    try:
        model = storage.read_bytes(path)
        SentencePieceProcessor().LoadFromSerializedProto(model)
    except (OSError, RuntimeError, ValueError):
        raise InputError(f"--tokenizer {path} cannot be read as a SentencePiece model.") from None
    return model


def store_candidate(
    folder: CorpusFolder,
    name: str,
    model: bytes,
    recipe: str | None = None,
    train_seconds: float | None = None,
) -> Candidate:
    path = f"tokenizer/candidates/{name}-{hashlib.sha256(model).hexdigest()[:12]}.model"
    size = len(SentencePieceProcessor(model_proto=model))
    file = folder.write(path, model)
    return Candidate(
        name=name, vocab_size=size, model=file, recipe=recipe, train_seconds=train_seconds
    )


def store_vocab(folder: CorpusFolder, model: File, run: int) -> File:
    """Write a model's view `vocab`, named for the run: another pyarrow gives it other bytes."""
    pieces = SentencePieceProcessor(model_proto=storage.read_bytes(folder.checked_path(model)))
    path = f"{model.path.removesuffix('.model')}-{run:05}.vocab.parquet"
    return folder.write_parquet(path, VOCAB, [vocab_table(pieces)])
