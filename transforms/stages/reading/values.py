"""A row's id and split."""

from newsmill.transforms.corpus.splits import SPLITS

_SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(
    ("valid", "validation", "dev"), "val"
)


def key_text(raw: str) -> str:
    """pandas writes whole numbers as floats once their column has a gap.

    >>> [key_text(raw) for raw in ("7.0", "007", "1.10", "v2.0")]
    ['7', '007', '1.10', 'v2.0']
    """
    return raw[:-2] if raw.endswith(".0") and raw[:-2].removeprefix("-").isdigit() else raw


def named_split(raw: str) -> str | None:
    return _SPLIT_NAMES.get(raw.strip().lower())
