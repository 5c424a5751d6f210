"""Training the candidate tokenizers."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from newsmill.transforms.corpus.comparison import Candidate
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.tokenizer import Recipe, TokenizerSettings
from newsmill.transforms.stages.tokenizer.candidates import store_candidate
from newsmill.transforms.stages.tokenizer.model_file import with_normalization
from newsmill.transforms.stages.tokenizer.recipes.bpe import train_bpe
from newsmill.transforms.stages.tokenizer.recipes.counts import count_words
from newsmill.transforms.stages.tokenizer.recipes.unigram import train_unigram
from newsmill.transforms.stages.tokenizer.recipes.word_aligned import train_word_aligned
from newsmill.transforms.stages.tokenizer.sample import sample_texts
from newsmill.transforms.stages.tokenizer.words import require_analyser
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.staging import CorpusFolder
from newsmill.transforms.work.tables import WorkTable

_RECIPES = {"bpe": train_bpe, "unigram": train_unigram, "word-aligned": train_word_aligned}


class Model(NamedTuple):
    name: str
    content: bytes
    recipe: Recipe
    seconds: float


def check_recipes(settings: TokenizerSettings) -> None:
    """Name a missing extra before any work starts."""
    if "word-aligned" in settings.recipes:
        require_analyser("The recipe word-aligned")


def train(run: Run, sample: WorkTable) -> list[Candidate]:
    settings, threads = run.settings.tokenizer, run.executor.n_workers
    job = partial(_train_and_store, run.folder, sample, settings, threads)
    return run.executor.in_a_process("train", job, list[Candidate])


def _train_and_store(
    folder: CorpusFolder, sample: WorkTable, settings: TokenizerSettings, threads: int
) -> list[Candidate]:
    models = train_candidates(sample_texts(sample), settings, threads)
    return [store_candidate(folder, *model) for model in models]


def train_candidates(
    texts: Iterable[str], settings: TokenizerSettings, threads: int
) -> Iterator[Model]:
    """For each recipe, a model of each size, with the time that the recipe would take alone."""
    start = time.monotonic()
    words = count_words(texts, settings)
    counting = time.monotonic() - start
    if not words.total:
        raise InputError(
            "The tokenizer's sample is empty: no train article fits the budget of its language. "
            "Check the splits and sample.budgets, or pass --tokenizer."
        )
    for recipe in settings.recipes:
        start = time.monotonic()
        models = _RECIPES[recipe](words, settings, threads)
        seconds = round(counting + time.monotonic() - start, 2)
        for size in settings.vocab_sizes:
            model = with_normalization(models[size], settings)
            yield Model(f"{recipe}-{size}", model, recipe, seconds)
