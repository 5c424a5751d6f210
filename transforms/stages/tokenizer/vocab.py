"""A model's pieces, as a table and as SentencePiece's `.vocab` file."""

import re

import pyarrow as pa
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.corpus.schemas import VOCAB

KANJI = "々〆〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff"
_SCRIPTS = {
    "latin": re.compile("[A-Za-zÀ-ÖØ-öø-\u024f\u1e00-\u1eff]+"),
    "digit": re.compile(r"\d+"),
    "kanji": re.compile(f"[{KANJI}]+"),
    "kana": re.compile(f"[{KANA}]+"),
    "kanji_kana": re.compile(f"[{KANJI}{KANA}]+"),
}


def script_kind(piece: str) -> str:
    """What an ordinary piece is made of, its spaces aside.

    >>> [script_kind(piece) for piece in ("▁für", "7", "国境", "トンネル", "長い", "。")]
    ['latin', 'digit', 'kanji', 'kana', 'kanji_kana', 'other']
    """
    bare = piece.replace("▁", "")
    return next((kind for kind, script in _SCRIPTS.items() if script.fullmatch(bare)), "other")


def vocab_table(model: SentencePieceProcessor) -> pa.Table:
    ids = list(range(len(model)))
    pieces = [model.IdToPiece(each) for each in ids]
    scores = [model.GetScore(each) for each in ids]
    return pa.table([ids, pieces, scores, [_kind(model, each) for each in ids]], schema=VOCAB)


def vocab_file(vocab: pa.Table) -> bytes:
    r"""A piece and its score on each line; a line break in a piece is written `\n`."""
    pieces = [piece.replace("\n", "\\n") for piece in vocab["piece"].to_pylist()]
    lines = zip(pieces, vocab["score"].to_pylist(), strict=True)
    return "".join(f"{piece}\t{score:g}\n" for piece, score in lines).encode()


def _kind(model: SentencePieceProcessor, piece_id: int) -> str:
    if model.IsByte(piece_id):
        return "byte"
    if model.IsControl(piece_id) or model.IsUnknown(piece_id):
        return "special"
    return script_kind(model.IdToPiece(piece_id))
