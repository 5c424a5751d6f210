"""Hugging Face's `tokenizer.json`: BPE, Unigram or WordPiece."""

import json
from collections.abc import Sequence
from typing import Any

import tokenizers

from newsmill.transforms.tools.inspection.formats.byte_level import as_bytes
from newsmill.transforms.tools.inspection.formats.tokenizer import Token, fallback_byte

# What tells transformers the roles of the special tokens, the context length and the chat format.
COMPANIONS = ("tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja")
# Older models leave the roles to their class in transformers, which the extended folder lacks.
_USUAL_ROLES = {
    "bos_token": ("<s>", "<|begin_of_text|>", "<|endoftext|>"),
    "eos_token": ("</s>", "<|end_of_text|>", "<|endoftext|>"),
    "pad_token": ("<pad>",),
    "unk_token": ("<unk>",),
}


class TokenizerJson:
    def __init__(self, data: bytes, companions: dict[str, bytes]) -> None:
        self._json, self._companions = data.decode("utf-8-sig"), companions
        content = json.loads(self._json)
        self._tokenizer = tokenizer = tokenizers.Tokenizer.from_str(self._json)
        self.algorithm = type(tokenizer.model).__name__
        self.vocab_size: int | None = tokenizer.get_vocab_size()
        self.special_tokens: int = tokenizer.num_special_tokens_to_add(False)

        # Each of these, saved from a training script, would falsify a count or a span.
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.post_processor = None
        if self.algorithm == "BPE":
            tokenizer.model.dropout = None
        tokenizer.encode_special_tokens = True

        model = content["model"]
        steps = json.dumps([content.get("pre_tokenizer"), content.get("decoder")])
        self._byte_level = '"ByteLevel"' in steps
        self._byte_fallback = bool(model.get("byte_fallback"))
        self._prefix: str = model.get("continuing_subword_prefix") or ""
        self._suffix: str = model.get("end_of_word_suffix") or ""
        self._added = set(tokenizer.get_added_tokens_decoder())
        unknown = model.get("unk_token")
        self._unknown = tokenizer.token_to_id(unknown) if unknown else model.get("unk_id")

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(ids), skip_special_tokens=False))

    def tokens(self, text: str) -> list[Token]:
        encoded = self._tokenizer.encode(text, add_special_tokens=False)
        return [
            self._token(each, *span)
            for each, span in zip(encoded.ids, encoded.offsets, strict=True)
        ]

    def _token(self, token_id: int, start: int, end: int) -> Token:
        piece = self._tokenizer.id_to_token(token_id) or ""
        if token_id == self._unknown:
            return Token(token_id, piece, b"", start, end, "unknown")
        if self._byte_fallback and (byte := fallback_byte(piece)):
            return Token(token_id, piece, byte, start, end, "byte")
        if token_id in self._added:
            return Token(token_id, piece, piece.encode(), start, end)
        bare = piece.removeprefix(self._prefix).removesuffix(self._suffix) or piece
        data = as_bytes(bare) if self._byte_level else bare.replace("▁", " ").encode()
        return Token(token_id, piece, data, start, end)

    def extended(self, markers: Sequence[str]) -> dict[str, bytes]:
        config = json.loads(self._companions.get("tokenizer_config.json", b"{}"))
        tokenizer = tokenizers.Tokenizer.from_str(self._json)
        if "special_tokens_map.json" not in self._companions:
            added = {token.content for token in tokenizer.get_added_tokens_decoder().values()}
            for role, names in _USUAL_ROLES.items():
                if name := next((name for name in names if name in added), None):
                    config.setdefault(role, name)
        return self._companions | with_markers(tokenizer, markers, config)


def with_markers(
    tokenizer: Any, markers: Sequence[str], config: dict[str, Any]
) -> dict[str, bytes]:
    """Add the markers as tokens, and give the files of a folder that `AutoTokenizer` loads."""
    # Not special, or decoding with `skip_special_tokens` would drop them.
    tokenizer.add_tokens([tokenizers.AddedToken(each, normalized=False) for each in markers])
    # Older classes rebuild their tokenizer from these lists, or from code of their own.
    config = {key: config[key] for key in config.keys() - {"added_tokens_decoder", "auto_map"}}
    config |= {"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": False}
    return {
        "tokenizer.json": tokenizer.to_str().encode(),
        "tokenizer_config.json": json.dumps(config, indent=1, sort_keys=True).encode(),
    }
