"""The folder that `newsmill loanwords build` writes: a dictionary and its tokenizer."""

import os
from collections.abc import Sequence
from functools import cached_property

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.inspection.formats.tokenizer import Tokenizer
from newsmill.transforms.tools.inspection.load import load_tokenizer
from newsmill.transforms.tools.inspection.texts.plain import bare_lines
from newsmill.transforms.tools.loanwords.dictionary import Dictionary
from newsmill.transforms.tools.loanwords.shorten import Shortener
from newsmill.transforms.tools.loanwords.tsv import parse_tsv

DICTIONARY = "loanwords.tsv"


class Loanwords:
    """Shortens Japanese text with a folder that `newsmill loanwords build` wrote, and restores it.

    `restore(apply(text)) == text` for every string.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = storage.on_disk(folder)
        path = f"{self._folder}/{DICTIONARY}"
        if not storage.is_file(path):
            raise InputError(
                f"{folder} has no {DICTIONARY}. Name the --out folder of `loanwords build`."
            )
        entries = parse_tsv(bare_lines(path), path)
        keys = [(entry.english, entry.marker) for entry in entries if entry.english]
        if len(set(keys)) < len(keys) or not all(marker for _, marker in keys):
            raise InputError(
                f"{path} was edited: each English word needs a marker of its own. "
                "Pass it to `newsmill loanwords build` as a --dictionary."
            )
        self._dictionary = Dictionary(entries)

    def apply(self, text: str) -> str:
        return self._shortener.shorten(text).text

    def restore(self, text: str) -> str:
        return self._dictionary.restore(text)

    def encode(self, text: str) -> list[int]:
        """The ids of the shortened text, without BOS or EOS."""
        return self._tokenizer.encode(self.apply(text))

    def decode(self, ids: Sequence[int]) -> str:
        return self.restore(self._tokenizer.decode(ids))

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return load_tokenizer(self._folder)

    @cached_property
    def _shortener(self) -> Shortener:
        return Shortener(self._dictionary, self._tokenizer)
