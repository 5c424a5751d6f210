"""Which of several copies is kept."""

from enum import IntEnum

import pyarrow as pa


class Tier(IntEnum):
    """A lower tier wins whatever its length."""

    PUBLISHED = 0
    # In a rebuild, no story may change sides between train and the held-out splits.
    FORMERLY_HELD_OUT = 1
    NEW = 2
    NEWLY_HELD_OUT = 3


# The place only parts rows that are equal in every field.
BEST_FIRST = [
    ("tier", "ascending"),
    ("n_chars", "descending"),
    ("doc_id", "ascending"),
    ("place", "ascending"),
]
RANK_COLUMNS = [name for name, _ in BEST_FIRST]

VERDICTS = pa.schema(
    {"place": pa.int64(), "keeper": pa.int64(), "reason": pa.string(), "detail": pa.string()}
)


def best_first_sql(table: str) -> str:
    return ", ".join(f"{table}.{name} {order.removesuffix('ending')}" for name, order in BEST_FIRST)
