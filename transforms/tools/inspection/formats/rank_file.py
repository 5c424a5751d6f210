"""tiktoken's rank files: a token in base64 and its rank on each line."""

from base64 import b64decode
from collections.abc import Sequence

import tiktoken

from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.inspection.formats.byte_level import as_piece
from newsmill.transforms.tools.inspection.formats.tokenizer import Token, character_spans

# A rank file holds neither its pattern nor its special tokens. These are Llama 3's, by Meta.
LLAMA_3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_SPECIAL_NAMES = (
    *("begin_of_text", "end_of_text", "reserved_special_token_0", "reserved_special_token_1"),
    *("finetune_right_pad_id", "step_id", "start_header_id", "end_header_id", "eom_id", "eot_id"),
    *("python_tag", "image"),
    *(f"reserved_special_token_{number}" for number in range(2, 246)),
)


class RankFile:
    algorithm = "BPE"
    special_tokens = 0

    def __init__(self, data: bytes, pattern: str | None) -> None:
        lines = [line.split() for line in data.splitlines() if line.strip()]
        self._ranks = {b64decode(token, validate=True): int(rank) for token, rank in lines}
        # tiktoken would panic over either.
        if sorted(self._ranks.values()) != sorted({int(rank) for _, rank in lines}):
            raise ValueError("a token or a rank stands twice")
        if not all(bytes([byte]) in self._ranks for byte in range(256)):
            raise ValueError("some bytes have no token")
        self.vocab_size: int | None = len(self._ranks)
        self._pattern = pattern or LLAMA_3_PATTERN
        try:
            self._encoding = tiktoken.Encoding(
                "ranks", pat_str=self._pattern, mergeable_ranks=self._ranks, special_tokens={}
            )
        except ValueError as error:
            raise InputError(f"--pattern is not a regular expression: {error}") from None

    def encode(self, text: str) -> list[int]:
        try:
            # Unlike `encode_ordinary`, this raises an exception where the pattern gives up.
            ids = self._encoding.encode(text, disallowed_special=())
        except ValueError as error:
            raise InputError(
                f"The split pattern fails on the text that starts with {text[:30]!r}: {error}"
            ) from None
        if self._pattern != LLAMA_3_PATTERN and self.decode(ids) != text:
            raise InputError("--pattern passes over some of the text. It must match all of it.")
        return ids

    def decode(self, ids: Sequence[int]) -> str:
        return self._encoding.decode(ids)

    def tokens(self, text: str) -> list[Token]:
        ids = self.encode(text)
        segments = self._encoding.decode_tokens_bytes(ids)
        return [
            Token(each, as_piece(segment), segment, *span)
            for each, segment, span in zip(ids, segments, character_spans(segments), strict=True)
        ]

    def extended(self, markers: Sequence[str]) -> dict[str, bytes]:
        """The files with the markers added, as `tokenizer.json`: a rank file cannot hold them."""
        from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers

        from newsmill.transforms.tools.inspection.formats.tokenizer_json import with_markers

        vocab = {as_piece(token): rank for token, rank in self._ranks.items()}
        # Added tokens are numbered from the vocabulary's size, so it may have no gap.
        gaps = set(range(max(vocab.values()))) - set(vocab.values())
        vocab |= {f"<|gap {rank}|>": rank for rank in gaps}
        tokenizer = Tokenizer(models.BPE(vocab, self._merges(), ignore_merges=True))
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(Regex(self._pattern), "isolated"),
                pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        )
        tokenizer.decoder = decoders.ByteLevel()
        specials = [f"<|{name}|>" for name in _SPECIAL_NAMES]
        tokenizer.add_special_tokens(specials)
        config = {"bos_token": specials[0], "eos_token": specials[1]}
        return with_markers(tokenizer, markers, config)

    def _merges(self) -> list[tuple[str, str]]:
        """The BPE merges that the ranks imply.

        tiktoken joins any two tokens that spell a third, those of the lowest rank first.
        """
        ranks = self._ranks
        return [
            (as_piece(token[:cut]), as_piece(token[cut:]))
            for token in sorted(ranks, key=ranks.__getitem__)
            for cut in range(1, len(token))
            if token[:cut] in ranks and token[cut:] in ranks
        ]
