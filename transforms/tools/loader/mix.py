"""How many tokens of each language make an epoch."""

import math
import warnings
from collections.abc import Collection, Mapping

from newsmill.transforms.errors import InputError

_MOST_TOKENS = 2**56
_SUSPECT_REPEATS = 20
_STRAY_SHARE = 0.001


def stray_languages(tokens: Mapping[str, int], named: Collection[str]) -> list[str]:
    """The tiny languages that the user did not name. Any share would repeat their few articles.

    >>> stray_languages({"en": 9000, "ja": 100, "ko": 5, "th": 5}, named=["ko"])
    ['th']
    """
    least = _STRAY_SHARE * max(tokens.values())
    return [lang for lang, count in tokens.items() if count < least and lang not in named]


def epoch_quotas(
    tokens: Mapping[str, int], weights: Mapping[str, float] | None, temperature: float
) -> dict[str, int]:
    """Each language's tokens in the shortest epoch with the wanted shares and every document.

    >>> epoch_quotas({"en": 900, "ja": 100}, {"en": 3, "ja": 1}, 1)
    {'en': 900, 'ja': 300}
    >>> epoch_quotas({"en": 1600, "ja": 100}, None, 2)
    {'en': 1600, 'ja': 400}
    """
    if not temperature > 0:
        raise InputError(f"temperature must be above 0, not {temperature}.")
    if weights is None:
        largest = max(tokens.values())
        weights = {lang: (count / largest) ** (1 / temperature) for lang, count in tokens.items()}
    elif temperature != 1:
        raise InputError("Give weights or a temperature, not both.")
    elif set(weights) != set(tokens):
        raise InputError(
            f"weights names {sorted(weights)}, but the languages are {sorted(tokens)}. "
            "Give each a share of the tokens, or choose fewer with langs."
        )
    elif not all(0 < weight < math.inf for weight in weights.values()):
        raise InputError(
            f"Weights must be above 0 and finite, not {dict(weights)}. "
            "Leave a language out with langs."
        )
    total = sum(weights.values())
    shares = {lang: weights[lang] / total for lang in tokens}
    if any(shares[lang] * _MOST_TOKENS < count for lang, count in tokens.items()):
        raise InputError("The mix is too uneven: an epoch would never end. Use langs instead.")
    epoch = max(count / shares[lang] for lang, count in tokens.items())
    quotas = {lang: max(count, round(epoch * shares[lang])) for lang, count in tokens.items()}
    for lang, count in tokens.items():
        if quotas[lang] > _SUSPECT_REPEATS * count:
            warnings.warn(
                f"This mix repeats each {lang} document {quotas[lang] / count:,.0f} times an "
                "epoch. Leave a language out with langs.",
                stacklevel=3,
            )
    return quotas
