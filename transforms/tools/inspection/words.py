"""Checking tokens against the boundaries of Japanese words."""

from collections.abc import Sequence

from newsmill.transforms.stages.tokenizer.words import straddles
from newsmill.transforms.tools.inspection.formats.tokenizer import Token, continues_character


def straddling(text: str, tokens: Sequence[Token], boundaries: Sequence[int]) -> list[bool]:
    """Whether each token straddles a word boundary. An end inside a character is on none."""
    halves = [2 * boundary for boundary in boundaries]
    inside = [continues_character(token.data) for token in tokens] + [False]
    flags = []
    for index, token in enumerate(tokens):
        start = token.end - len(text[token.start : token.end].lstrip())
        span = 2 * start + inside[index], 2 * token.end - inside[index + 1]
        flags.append(token.end - start > 1 and straddles(*span, halves))
    return flags
