"""From a batch of texts to a batch of ids."""

from functools import lru_cache

import numpy as np
import numpy.typing as npt
import pyarrow as pa
from sentencepiece import SentencePieceProcessor

from newsmill.transforms import storage
from newsmill.transforms.corpus.schemas import id_type


@lru_cache(maxsize=8)
def load_model(path: str) -> SentencePieceProcessor:
    """Cached by path, which is safe as stored models carry their hash in their name."""
    return SentencePieceProcessor(model_proto=storage.read_bytes(path))


@lru_cache(maxsize=8)
def byte_pieces(path: str) -> npt.NDArray[np.bool_]:
    """For each id of a stored model, whether it stands for a byte."""
    model = load_model(path)
    return np.array([model.IsByte(each) for each in range(len(model))])


def encode(model: SentencePieceProcessor, texts: pa.Array | pa.ChunkedArray) -> pa.ListArray:
    """SentencePiece's ids for each of one or more texts, without BOS or EOS."""
    # Bytes spare a round trip through `str`. One thread, as each core has its own worker.
    utf8 = texts.cast(pa.large_binary()).to_pylist()
    encoded = model.Encode(utf8, return_type="numpy", num_threads=1)
    offsets = np.cumsum([0, *map(len, encoded)])
    values = pa.array(np.concatenate(encoded)).cast(id_type(len(model)))
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), values)
