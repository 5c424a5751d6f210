"""The flaws of a document that are a matter of taste, for the report and `stats quality`."""

from typing import NamedTuple


class Flaw(NamedTuple):
    """The `condition` of a flaw, and `words` that go after "documents that"."""

    name: str
    condition: str
    words: str


FLAWS = (
    Flaw("cut", "is_cut", "are cut off"),
    Flaw("no_body", "NOT has_body", "are only a headline"),
    Flaw("repetitive", "repeated_share >= 0.3", "repeat themselves"),
    Flaw("reused", "reused_share >= 0.5", "are mostly sentences of others"),
    Flaw("garbled", "garbled_share >= 0.002", "have garbled characters"),
    Flaw("few_letters", "letter_share < 0.6", "are full of figures, signs or addresses"),
    Flaw("no_prose", "n_tokens >= 128 AND prose_share < 0.3", "are lists and not sentences"),
    Flaw("foreign", "n_tokens >= 32 AND lang_score < 0.3", "may be in another language"),
)

# It is shown beside them, but a short text can be whole and good.
SHORT = Flaw("short", "n_tokens < 64", "have under 64 tokens")

FLAWED = " OR ".join(f"({flaw.condition})" for flaw in FLAWS)


def token_share(condition: str) -> str:
    """SQL for the share of a group's tokens in the documents that meet a condition."""
    return f"round(sum(if({condition}, n_tokens, 0)) / greatest(1, sum(n_tokens)), 3)"
