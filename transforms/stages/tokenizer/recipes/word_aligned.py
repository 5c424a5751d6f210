"""The recipe `word-aligned`: pieces that are a part of one Japanese word, or several whole ones."""

from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.stages.tokenizer.recipes.counts import Counts
from newsmill.transforms.stages.tokenizer.recipes.phrases import frequent_phrases
from newsmill.transforms.stages.tokenizer.recipes.pruning import Pool
from newsmill.transforms.stages.tokenizer.recipes.segments import Segments, segment
from newsmill.transforms.stages.tokenizer.recipes.trainer import (
    guessed_uses,
    run_trainer,
    too_little_text,
)
from newsmill.transforms.stages.tokenizer.recipes.usage import Passage

# Candidates for each piece of the vocabulary. More of either gained under 0.2% in length.
_MERGES = 2
_PHRASES = 1.5


def train_word_aligned(
    words: Counts, settings: TokenizerSettings, threads: int
) -> dict[int, bytes]:
    """One training serves all sizes: each is pruned from the next larger."""
    batches = list(segment(words))
    pool = _first_pool(batches, settings, threads)
    passages = list(map(Passage, batches))
    del batches
    models = {}
    for size in reversed(settings.vocab_sizes):
        pool.shrink_to(size, passages, threads)
        models[size] = pool.model()
    return models


def _first_pool(batches: list[Segments], settings: TokenizerSettings, threads: int) -> Pool:
    """BPE's merges within words, and the most frequent phrases."""
    largest = settings.vocab_sizes[-1]
    words = Counts((each.clauses.values, each.word_counts) for each in batches)
    within = run_trainer(words, settings, _MERGES * largest, model_type="bpe", num_threads=threads)
    uses: dict[str, float] = dict(guessed_uses(within, words))
    alphabet = set(within.alphabet)
    for phrase, count in frequent_phrases(batches, int(_PHRASES * largest)).items():
        if alphabet.issuperset(phrase):
            uses.setdefault(phrase, count)
    pool = Pool(within, uses)
    if len(pool) < largest:
        raise too_little_text(settings, "word-aligned", within.smallest_size, len(pool))
    return pool
