"""Articles before and after each step of cleaning, from which the report prices it in tokens."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import table_of
from newsmill.transforms.base.columns.texts import Flags, flags
from newsmill.transforms.corpus.tables import CLEANING_SAMPLES

_PARTS_WORTH = 4
_MOST_CHARACTERS = 50_000


def sampled_share(parts: int) -> float:
    return _PARTS_WORTH / max(1, parts)


@dataclass
class Samples:
    """Collects the samples from a random `share` of the articles."""

    share: float = 0
    _rows: list[tuple[str, ...]] = field(default_factory=list)

    def wants(self, doc_ids: pa.Array) -> Flags:
        bound = f"{int(self.share * 2**48):012x}" if self.share < 1 else "g"
        return flags(pc.less(doc_ids, bound))

    def add(self, doc_id: str, lang: str, kind: str, before: str, after: str) -> None:
        if len(after) < len(before) <= _MOST_CHARACTERS:
            self._rows.append((doc_id, lang, kind, before, after))

    def as_table(self) -> pa.Table:
        return table_of(self._rows, CLEANING_SAMPLES.schema)
