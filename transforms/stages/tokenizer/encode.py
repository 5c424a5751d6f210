"""From a batch of texts to a batch of ids."""

from functools import lru_cache

import numpy as np
import numpy.typing as npt
import pyarrow as pa
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.base import storage
from newsmill.transforms.base.columns.texts import flags, slices_of, whole
from newsmill.transforms.corpus.schemas import id_type
from newsmill.transforms.stages.tokenizer.fast_path.encoder import FastEncoder


@lru_cache(maxsize=8)
def load_model(path: str) -> SentencePieceProcessor:
    """Load a stored model. Caching by path is safe, as its name carries its hash."""
    return SentencePieceProcessor(model_proto=storage.read_bytes(path))


@lru_cache(maxsize=8)
def byte_pieces(path: str) -> npt.NDArray[np.bool_]:
    """For each id of a stored model, whether it stands for a byte."""
    model = load_model(path)
    ids = [model.PieceToId(f"<0x{byte:02X}>") for byte in range(256)]
    return np.isin(np.arange(len(model)), list(filter(model.IsByte, ids)))


@lru_cache(maxsize=8)
def _fast_encoder(path: str) -> FastEncoder | None:
    return FastEncoder.of(storage.read_bytes(path))


def encode(path: str, texts: pa.Array | pa.ChunkedArray) -> pa.ListArray:
    """Each text's ids under a stored model, as `encode_plainly` gives, by the fast path if any."""
    if not (fast := _fast_encoder(path)):
        return encode_plainly(load_model(path), texts)
    results = []
    for some in slices_of(whole(texts)):
        ids = fast.encode(some).cast(pa.list_(id_type(fast.vocab_size)))
        if ids.null_count:
            left = flags(ids.is_null())
            ids = pa.concat_arrays([ids, encode_plainly(load_model(path), some.filter(left))])
            ids = ids.take(np.where(left, len(some) + np.cumsum(left) - 1, np.arange(len(some))))
        results.append(ids)
    return pa.concat_arrays(results)


def encode_plainly(
    model: SentencePieceProcessor, texts: pa.Array | pa.ChunkedArray
) -> pa.ListArray:
    """SentencePiece's ids for each of one or more texts, without BOS or EOS."""
    # Bytes spare a round trip through `str`. One thread, as each core has its own worker.
    utf8 = texts.cast(pa.large_binary()).to_pylist()
    encoded = model.Encode(utf8, return_type="numpy", num_threads=1)
    offsets = np.cumsum([0, *map(len, encoded)])
    values = pa.array(np.concatenate(encoded)).cast(id_type(len(model)))
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), values)
