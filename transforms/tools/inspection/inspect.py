"""One text's tokens, and what is remarkable about them."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from newsmill.transforms.stages.tokenizer.words import word_boundaries
from newsmill.transforms.text.languages import has_japanese
from newsmill.transforms.tools.inspection.formats.tokenizer import Token, Tokenizer
from newsmill.transforms.tools.inspection.suspects import Suspect, find_suspects
from newsmill.transforms.tools.inspection.words import straddling


class Inspected(NamedTuple):
    token: Token
    flags: list[str]
    notes: list[str]


class Inspection(NamedTuple):
    text: str
    rows: list[Inspected]
    suspects: list[Suspect]
    decoded: str

    @property
    def round_trip(self) -> bool:
        return self.decoded == self.text


def inspect(tokenizer: Tokenizer, text: str, tokens: Sequence[Token] | None = None) -> Inspection:
    """Flag what is remarkable in a text's tokens: the ordinary ones, unless `tokens` is given."""
    tokens = tokenizer.tokens(text) if tokens is None else tokens
    boundaries = word_boundaries(text) if has_japanese(text) else []
    rows = []
    for token, straddles in zip(tokens, straddling(text, tokens, boundaries), strict=True):
        found = {
            "cuts_character": token.cuts_character,
            "straddles_word": straddles and has_japanese(text[token.start : token.end]),
            "byte_fallback": token.fallback == "byte",
            "unknown": token.fallback == "unknown",
        }
        rows.append(Inspected(token, [flag for flag in found if found[flag]], []))
    suspects = find_suspects(text)
    # A space that the tokenizer adds shares its span with the word after it.
    bearers = [row for row in rows if row.token.data != b" "] or rows
    ends = [row.token.end for row in bearers]
    for suspect in suspects if rows else []:
        # A character that the tokenizer drops is noted on the token after it.
        row = bearers[min(bisect_right(ends, suspect.offset), len(bearers) - 1)]
        row.notes.append(suspect.note)
        if suspect.flag not in row.flags:
            row.flags.append(suspect.flag)
    return Inspection(text, rows, suspects, tokenizer.decode([token.id for token in tokens]))
