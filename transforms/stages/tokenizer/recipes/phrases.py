"""Frequent runs of whole Japanese words, such as に|つい|て."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.stages.tokenizer.normalization import SPACE
from newsmill.transforms.stages.tokenizer.recipes.segments import JAPANESE, Segments
from newsmill.transforms.stages.tokenizer.recipes.trainer import MAX_PIECE_CHARS

# The rarest of n phrases occurs about once in this many times n words.
_WORDS_A_USE = 7


def frequent_phrases(batches: Sequence[Segments], wanted: int) -> dict[str, int]:
    """Roughly the `wanted` most frequent runs of two or more words, with their counts."""
    encoded = pa.concat_arrays([each.clauses.values for each in batches]).dictionary_encode()
    words, ids = encoded.dictionary, encoded.indices.to_numpy()
    weights = np.concatenate([each.word_counts.astype(np.float32) for each in batches])
    japanese = pc.match_substring_regex(words, f"^{SPACE}?{JAPANESE}+$").to_numpy(False)
    word_counts = np.bincount(ids, weights) * japanese
    least = max(2, word_counts.sum() // (_WORDS_A_USE * wanted))
    usable = (word_counts >= least)[ids]
    # Whether the word at a position can carry on a phrase from the position before.
    follows = np.append(usable, False)
    lengths = np.concatenate([each.clauses.value_lengths().to_numpy() for each in batches])
    follows[np.cumsum(lengths)] = False

    # Only a frequent phrase can grow into a frequent one, so each round adds a word to those.
    ends = np.flatnonzero(usable).astype(np.int32)
    phrases, phrase_ids = words, ids[ends]
    found: Counter[str] = Counter()
    while (growing := follows[ends + 1]).any():
        ends = ends[growing] + 1
        pairs = pa.array(phrase_ids[growing] * np.int64(len(words)) + ids[ends]).dictionary_encode()
        pair_ids = pairs.indices.to_numpy()
        counts = np.bincount(pair_ids, weights[ends])
        heads, tails = np.divmod(pairs.dictionary.to_numpy(), len(words))
        chars = pc.utf8_length(phrases).to_numpy()[heads] + pc.utf8_length(words).to_numpy()[tails]
        kept = (counts >= least) & (chars <= MAX_PIECE_CHARS)
        phrases = pc.binary_join_element_wise(
            phrases.take(heads[kept]), words.take(tails[kept]), ""
        )
        for phrase, count in zip(phrases.to_pylist(), counts[kept], strict=True):
            found[phrase] += int(count)
        alive = kept[pair_ids]
        ends, phrase_ids = ends[alive], (np.cumsum(kept, dtype=np.int32) - 1)[pair_ids[alive]]
    return dict(sorted(found.items()))
