"""From a batch of texts to a batch of ids."""

from functools import cached_property, lru_cache

import numpy as np
import numpy.typing as npt
import pyarrow as pa
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.base import storage
from newsmill.transforms.base.columns.texts import flags, slices_of, whole
from newsmill.transforms.corpus.schemas import id_type
from newsmill.transforms.stages.tokenizer.fast_path.encoder import FastEncoder


class Encoder:
    """A model's ids for each of some texts, as `encode_plainly` gives, by the fast path if any."""

    def __init__(self, model: bytes) -> None:
        self._bytes, self.model = model, SentencePieceProcessor(model_proto=model)

    @cached_property
    def _fast(self) -> FastEncoder | None:
        return FastEncoder.of(self._bytes)

    def __call__(self, texts: pa.Array | pa.ChunkedArray) -> pa.ListArray:
        if not (fast := self._fast):
            return encode_plainly(self.model, texts)
        results = []
        for some in slices_of(whole(texts)):
            ids = fast.encode(some).cast(pa.list_(id_type(fast.vocab_size)))
            if ids.null_count:
                left = flags(ids.is_null())
                ids = pa.concat_arrays([ids, encode_plainly(self.model, some.filter(left))])
                order = np.where(left, len(some) + np.cumsum(left) - 1, np.arange(len(some)))
                ids = ids.take(order)
            results.append(ids)
        return pa.concat_arrays(results)


@lru_cache(maxsize=8)
def _stored_encoder(path: str) -> Encoder:
    """Caching by path is safe, as a stored model's name carries its hash."""
    return Encoder(storage.read_bytes(path))


def load_model(path: str) -> SentencePieceProcessor:
    return _stored_encoder(path).model


@lru_cache(maxsize=8)
def byte_pieces(path: str) -> npt.NDArray[np.bool_]:
    """For each id of a stored model, whether it stands for a byte."""
    model = load_model(path)
    ids = [model.PieceToId(f"<0x{byte:02X}>") for byte in range(256)]
    return np.isin(np.arange(len(model)), list(filter(model.IsByte, ids)))


def encode(path: str, texts: pa.Array | pa.ChunkedArray) -> pa.ListArray:
    """Each text's ids under a stored model."""
    return _stored_encoder(path)(texts)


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
