"""Model-written articles, and settings that suit so few."""

import os
from itertools import count

_HERE = os.path.dirname(__file__)

ARTICLES = os.path.join(_HERE, "articles")
SETTINGS = os.path.join(_HERE, "settings.toml")
QUERY = (
    "SELECT lang, n_tokens, text[:30] AS text, input_ids[:5] AS ids FROM documents USING SAMPLE 8"
)


def unused_folder() -> str:
    """So that the demo can be run again without overwriting anything."""
    names = ("newsmill-demo" + (f"-{number}" if number > 1 else "") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
