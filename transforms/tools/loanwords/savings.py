"""What a dictionary saves on texts."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

Encode = Callable[[str], list[int]]

_KATAKANA = re.compile("[ァ-ヺー]")


class Saving(NamedTuple):
    subset: str
    texts: int
    tokens_before: int
    tokens_after: int

    @property
    def share(self) -> float:
        return 1 - self.tokens_after / self.tokens_before if self.tokens_before else 0.0


def measure_savings(texts: Sequence[str], original: Encode, shortened: Encode) -> list[Saving]:
    """The tokens saved on all texts, and on the tenth with the largest share of katakana."""
    ranked = sorted(texts, key=lambda text: -len(_KATAKANA.findall(text)) / len(text))
    before = [len(original(text)) for text in ranked]
    after = [len(shortened(text)) for text in ranked]
    subsets = {"all": len(ranked), "katakana-rich tenth": len(ranked) // 10}
    return [
        Saving(subset, count, sum(before[:count]), sum(after[:count]))
        for subset, count in subsets.items()
        if count
    ]
