"""The files of a Hugging Face tokenizer. They are written from the model's pieces alone."""

import json
import re
from typing import Any

from sentencepiece import SentencePieceProcessor

from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.tokenizer.huggingface.normalizers import Step, decoder, normalizer
from newsmill.transforms.stages.tokenizer.model_file import ModelType, PieceType, parse_model
from newsmill.transforms.stages.tokenizer.normalization import SPACE

_SPECIAL = (PieceType.UNKNOWN, PieceType.CONTROL)


def tokenizer_files(content: bytes) -> dict[str, bytes]:
    model, processor = parse_model(content), SentencePieceProcessor(model_proto=content)
    if model.trainer.model_type not in list(ModelType) or model.trainer.treat_whitespace_as_suffix:
        raise InputError(
            "Only a BPE or unigram model whose pieces carry their space in front can be exported. "
            "Load this one with SentencePiece itself."
        )
    is_bpe = model.trainer.model_type == ModelType.BPE
    tokenizer = {
        "version": "1.0",
        "added_tokens": _added_tokens(model),
        "normalizer": normalizer(model),
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": _cuts(model, is_bpe)},
        "decoder": decoder(model),
        "model": (_bpe if is_bpe else _unigram)(model, processor.unk_id()),
    }
    documents = {"tokenizer.json": tokenizer, "tokenizer_config.json": _config(processor)}
    return {"tokenizer.model": content} | {
        name: json.dumps(document, ensure_ascii=False, indent=1).encode()
        for name, document in documents.items()
    }


def _config(model: SentencePieceProcessor) -> dict[str, Any]:
    roles = {
        "unk_token": model.unk_id(),
        "bos_token": model.bos_id(),
        "eos_token": model.eos_id(),
        "pad_token": model.pad_id(),
    }
    reserved = [at for at in range(len(model)) if model.IsControl(at) and at not in roles.values()]
    return {role: model.IdToPiece(at) for role, at in roles.items() if at >= 0} | {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "additional_special_tokens": [model.IdToPiece(at) for at in reserved],
        # <s> in a text stays text.
        "split_special_tokens": True,
        "clean_up_tokenization_spaces": False,
        "model_input_names": ["input_ids", "attention_mask"],
    }


def _added_tokens(model: Any) -> list[dict[str, Any]]:
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return [
        {"id": at, "content": each.piece, "special": each.type in _SPECIAL, **plain}
        for at, each in enumerate(model.pieces)
        if each.type in _SPECIAL
    ]


def _bpe(model: Any, unknown: int) -> Step:
    """The `model` entry of `tokenizer.json` for BPE.

    SentencePiece joins any two neighbours that make a piece, the best piece first.
    """
    ordinary = [each for each in model.pieces if each.type == PieceType.ORDINARY]
    known = {each.piece for each in ordinary}
    merges = [
        (piece[:cut], piece[cut:])
        for piece in (each.piece for each in sorted(ordinary, key=lambda each: -each.score))
        for cut in range(1, len(piece))
        if piece[:cut] in known and piece[cut:] in known
    ]
    return {
        "type": "BPE",
        "unk_token": model.pieces[unknown].piece if unknown >= 0 else None,
        "fuse_unk": True,
        "byte_fallback": model.trainer.byte_fallback,
        "vocab": {each.piece: at for at, each in enumerate(model.pieces)},
        "merges": merges,
    }


def _unigram(model: Any, unknown: int) -> Step:
    return {
        "type": "Unigram",
        "unk_id": unknown if unknown >= 0 else None,
        "byte_fallback": model.trainer.byte_fallback,
        "vocab": [(each.piece, each.score) for each in model.pieces],
    }


def _cuts(model: Any, is_bpe: bool) -> list[Step]:
    pieces = [each.piece for each in model.pieces if each.type == PieceType.ORDINARY]
    cuts = []
    if not any(SPACE in piece[1:] for piece in pieces):
        # Changes no id, and lets the encoder remember words.
        cuts.append(_split({"String": SPACE}, "MergedWithNext"))
    if not is_bpe:
        # Hugging Face's unigram model would find <s> or <0x41> in a text, like any other piece.
        joined = {piece[at : at + 2] for piece in pieces for at in range(len(piece) - 1)}
        names = [each.piece for each in model.pieces if each.type in _SPECIAL]
        patterns = [_inside(name, joined) for name in names] + ["<(?=0x[0-9A-F]{2}>)"]
        cuts.append(_split({"Regex": "|".join(patterns)}, "MergedWithPrevious"))
    return cuts


def _inside(name: str, joined: set[str]) -> str:
    """A regex for one character of `name`: if possible, one that no piece joins to the next."""
    at = next((at for at in range(len(name) - 1) if name[at : at + 2] not in joined), 0)
    before, character, after = map(re.escape, (name[:at], name[at], name[at + 1 :]))
    return f"{character}(?={after})(?<={before}{character})"


def _split(pattern: dict[str, str], behavior: str) -> Step:
    return {"type": "Split", "pattern": pattern, "behavior": behavior, "invert": False}
