"""Calling SentencePiece's trainer, and refusing sizes that the sample cannot fill."""

import io
import re
from typing import Any

import pyarrow as pa
from sentencepiece import SentencePieceTrainer

from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.stages.tokenizer.model_file import Trained
from newsmill.transforms.stages.tokenizer.normalization import SPACE
from newsmill.transforms.stages.tokenizer.recipes.counts import Counts

MAX_PIECE_CHARS = 16

_ALPHABET_TOO_LARGE = re.compile(r"smaller than required_chars\. \d+ vs (\d+)")


def run_trainer(words: Counts, settings: TokenizerSettings, size: int, **options: Any) -> Trained:
    """Train a SentencePiece model of up to `size` pieces."""
    # The trainer needs the memory, and does not take it from Arrow's pool.
    pa.default_memory_pool().release_unused()
    written = io.BytesIO()
    try:
        SentencePieceTrainer.Train(
            sentence_iterator=(f"{word}\t{count}" for word, count in words),
            input_format="tsv",
            model_writer=written,
            # With less, it would fail before it has counted the alphabet.
            vocab_size=min(max(size, 261 + len(settings.special_tokens)), 2**24),
            # Gives the pieces that there are, so that we can say how many.
            hard_vocab_limit=False,
            character_coverage=settings.character_coverage,
            # Spelled in bytes, it would not decode as a space.
            required_chars=SPACE,
            byte_fallback=True,
            split_digits=True,
            max_sentencepiece_length=MAX_PIECE_CHARS,
            control_symbols=settings.special_tokens,
            user_defined_symbols=["\n"] if settings.keep_line_breaks else [],
            # The words are normalized already.
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            **options,
        )
    except RuntimeError as error:
        if needed := _ALPHABET_TOO_LARGE.search(str(error)):
            raise _too_small(settings, int(needed[1])) from None
        raise
    trained = Trained(written.getvalue())
    if settings.vocab_sizes[0] < trained.smallest_size:
        raise _too_small(settings, trained.smallest_size)
    return trained


def guessed_uses(bpe: Trained, words: Counts) -> dict[str, int]:
    """A first guess, by Zipf's law, at how often each piece of a BPE model is used."""
    return {
        piece: 1 + words.total // (2 * (rank + 20))
        for pieces in (bpe.alphabet, bpe.longer_pieces)
        for rank, piece in enumerate(pieces)
    }


def _too_small(settings: TokenizerSettings, needed: int) -> InputError:
    return InputError(
        f"A vocabulary of {settings.vocab_sizes[0]:,} is too small: the sample's characters and "
        f"the special pieces need {needed:,}. Set tokenizer.vocab_sizes above that."
    )


def too_little_text(settings: TokenizerSettings, recipe: str, least: int, most: int) -> InputError:
    fitting = [size for size in settings.vocab_sizes if size <= most]
    # The last pieces would be of words seen once, so suggest well under the most.
    modest = (least + most) // 2
    return InputError(
        f"There is too little text for a vocabulary of {settings.vocab_sizes[-1]:,}: the sample "
        f"gives at most {most:,} pieces with {recipe}. Add articles, pass --tokenizer, or choose "
        f"less: --set 'tokenizer.vocab_sizes={fitting or [modest]}'"
    )
