"""The flaws of a document that are a matter of taste, and the selections that avoid them."""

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

SHARES = {"flawed": FLAWED, **{flaw.name: flaw.condition for flaw in (*FLAWS, SHORT)}}

# Conditions that the report offers, and what each keeps. These two need no signals.
BY_LENGTH = {"true": "everything", "n_tokens >= 64": "no headlines or short teasers"}
SELECTIONS = BY_LENGTH | {
    "has_body": "more than a headline",
    "NOT is_cut": "nothing cut off",
    "n_tokens >= 64 AND NOT is_cut": "neither short nor cut off",
    "n_tokens >= 64 AND NOT is_cut AND repeated_share < 0.3 AND reused_share < 0.5": (
        "nor repetitive, nor from a template"
    ),
    "n_tokens >= 256 AND NOT is_cut AND prose_share >= 0.7": "full texts in prose",
}

# What `stats quality` needs of each feed, as queries without their SELECT. Their rows add up.
_TOKENS = ", ".join(f'sum(if({test}, n_tokens, 0))::BIGINT AS "{x}"' for x, test in SHARES.items())
FEED_SUMS = f"""
feed, lang, count(*) AS documents, sum(n_tokens)::BIGINT AS tokens, {_TOKENS},
sum(furniture_share) AS furniture, count(furniture_share) AS measured
FROM {{documents}} GROUP BY ALL
"""
FEED_LOSSES = """
feed, lang, count(*) FILTER (duplicate_of IS NULL) AS unusable, count(duplicate_of) AS duplicates
FROM {dropped} WHERE reason NOT IN ('removed', 'language') GROUP BY ALL
"""
