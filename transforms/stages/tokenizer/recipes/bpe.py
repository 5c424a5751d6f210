"""The recipe `bpe`."""

from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.stages.tokenizer.model_file import ModelType, Trained
from newsmill.transforms.stages.tokenizer.recipes.counts import Counts
from newsmill.transforms.stages.tokenizer.recipes.trainer import run_trainer, too_little_text


def train_bpe(words: Counts, settings: TokenizerSettings, threads: int) -> dict[int, bytes]:
    """A BPE model for each size, from one training: a smaller one only stops merging sooner."""
    largest = settings.vocab_sizes[-1]
    trained = run_trainer(words, settings, largest, model_type="bpe", num_threads=threads)
    if trained.size < largest:
        raise too_little_text(settings, "bpe", trained.smallest_size, trained.size)
    return {size: _at_size(trained, size) for size in settings.vocab_sizes}


def _at_size(trained: Trained, size: int) -> bytes:
    pieces = trained.longer_pieces[: size - trained.smallest_size] + trained.alphabet
    return trained.with_pieces(ModelType.BPE, ((each, -rank) for rank, each in enumerate(pieces)))
