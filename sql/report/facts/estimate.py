"""The tokens that were foreseen from the evaluation set, and those that were counted."""

from dataclasses import dataclass

from newsmill.transforms.corpus.comparison import Measure


@dataclass(frozen=True)
class Estimate:
    """By language, for the documents that the corpus had when the tokenizer was chosen.

    A rebuild replaces those. Then the same rates are held against all of today's documents.
    """

    rebuilt: bool
    counted: dict[str, int]
    by_candidate: dict[str, dict[str, float]]

    def total(self, candidate: str) -> int:
        return round(sum(self.by_candidate[candidate].values()))

    @property
    def total_counted(self) -> int:
        return sum(self.counted.values())


def estimated_tokens(measures: dict[str, Measure], chars: dict[str, int]) -> dict[str, float]:
    """As in the comparison, a language that was not measured gets the rate of all together."""
    rates = {lang: each.tokens / each.chars for lang, each in measures.items()}
    measured_chars = sum(each.chars for each in measures.values())
    pooled = sum(each.tokens for each in measures.values()) / max(1, measured_chars)
    return {lang: count * rates.get(lang, pooled) for lang, count in chars.items()}
