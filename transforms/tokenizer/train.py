"""Training the candidate tokenizers."""

import io
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

from sentencepiece import SentencePieceNormalizer, SentencePieceTrainer

from newsmill.transforms.corpus.folder import CorpusFolder
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.tokenizer.candidates import store_candidate
from newsmill.transforms.tokenizer.lines import MAX_LINE_BYTES, training_lines
from newsmill.transforms.tokenizer.model_file import TrainedBpe
from newsmill.transforms.tokenizer.sample import sample_texts

_ALPHABET_TOO_LARGE = re.compile(r"smaller than required_chars\. \d+ vs (\d+)")


def train_on_sample(folder: CorpusFolder, settings: TokenizerSettings, threads: int) -> None:
    """Store the candidates, and list them in the receipt of the step `train`."""
    models = train_candidates(sample_texts(folder.scratch), settings, threads)
    candidates = [store_candidate(folder, name, model) for name, model in models.items()]
    folder.scratch.write_receipt("train", 0, candidates)


def train_candidates(
    texts: Iterable[str], settings: TokenizerSettings, threads: int
) -> dict[str, bytes]:
    """A model for each size, by name, from the smallest up."""
    smallest, largest = settings.vocab_sizes[0], settings.vocab_sizes[-1]
    texts = iter(texts)
    if (first := next(texts, None)) is None:
        raise InputError(
            "The tokenizer's sample is empty: no train article fits the budget of its language. "
            "Check the splits and sample.budgets, or pass --tokenizer."
        )
    written = io.BytesIO()
    try:
        SentencePieceTrainer.Train(
            sentence_iterator=chain.from_iterable(map(training_lines, chain([first], texts))),
            model_writer=written,
            vocab_size=largest,
            num_threads=threads,
            **trainer_options(settings),
        )
    except RuntimeError as error:
        if needed := _ALPHABET_TOO_LARGE.search(str(error)):
            raise _too_small(smallest, int(needed[1])) from None
        raise
    trained = TrainedBpe(written.getvalue())
    if trained.largest_size < largest:
        fitting = [size for size in settings.vocab_sizes if size <= trained.largest_size]
        # The last merges would be of words seen once, so suggest well under the most.
        modest = (trained.smallest_size + trained.largest_size) // 2
        raise InputError(
            f"There is too little text for a vocabulary of {largest:,}: the sample gives at most "
            f"{trained.largest_size:,} pieces. Add articles, pass --tokenizer, or choose less: "
            f"--set 'tokenizer.vocab_sizes={fitting or [modest]}'"
        )
    if smallest < trained.smallest_size:
        raise _too_small(smallest, trained.smallest_size)
    return {f"bpe-{size}": trained.at_size(size) for size in settings.vocab_sizes}


def trainer_options(settings: TokenizerSettings) -> dict[str, Any]:
    options: dict[str, Any] = {
        "model_type": "bpe",
        "character_coverage": settings.character_coverage,
        "byte_fallback": True,
        "split_digits": True,
        "max_sentence_length": MAX_LINE_BYTES,
        # Gives the pieces that there are, so that we can say how many.
        "hard_vocab_limit": False,
    }
    if not settings.keep_line_breaks:
        return options | {"normalization_rule_name": "nmt_nfkc"}
    rules = SentencePieceNormalizer(rule_name="nmt_nfkc").Decompile()
    normalizer = SentencePieceNormalizer(norm_map=[rule for rule in rules if rule[0] != "\n"])
    return options | {"normalizer": normalizer, "user_defined_symbols": ["\n"]}


def _too_small(size: int, needed: int) -> InputError:
    return InputError(
        f"A vocabulary of {size:,} is too small: the sample's characters and the special pieces "
        f"need {needed:,}. Set tokenizer.vocab_sizes above that."
    )
