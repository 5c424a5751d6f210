"""The recipe `unigram`."""

from tempfile import NamedTemporaryFile

from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.stages.tokenizer.model_file import ModelType
from newsmill.transforms.stages.tokenizer.recipes.counts import Counts
from newsmill.transforms.stages.tokenizer.recipes.trainer import (
    guessed_uses,
    run_trainer,
    too_little_text,
)

_SEEDS_A_PIECE = 4
# So many merges take much memory, most of it for Japanese clauses that are seen once.
_SEED_BYTES = 64 << 20
# The trainer's sums of floats depend on its number of threads, and the model must not.
_THREADS = 4


def train_unigram(words: Counts, settings: TokenizerSettings, threads: int) -> dict[int, bytes]:
    """SentencePiece's unigram training, once for each size, starting from BPE's pieces.

    Its own start, a suffix array of the whole sample, takes 13 times the sample's bytes in memory.
    """
    wanted = _SEEDS_A_PIECE * settings.vocab_sizes[-1]
    thinned = words.thinned(_SEED_BYTES)
    seeds = run_trainer(thinned, settings, wanted, model_type="bpe", num_threads=threads)
    models = {}
    with NamedTemporaryFile("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{piece}\t{uses}\n" for piece, uses in guessed_uses(seeds, words).items())
        file.flush()
        options = {"num_threads": _THREADS, "seed_sentencepieces_file": file.name}
        for size in reversed(settings.vocab_sizes):
            trained = run_trainer(words, settings, size, model_type="unigram", **options)
            if trained.size < size:
                raise too_little_text(settings, "unigram", trained.smallest_size, trained.size)
            models[size] = trained.with_pieces(ModelType.UNIGRAM, trained.scores.items())
    return models
