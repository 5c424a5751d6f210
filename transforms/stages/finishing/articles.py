"""Finishing one table of drafts. A run and `--dry-run` both come through `Finisher.finish`."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.lengths import lengths
from newsmill.transforms.base.columns.texts import columns_of
from newsmill.transforms.corpus.keys.columns import text_keys
from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.filtering.apply import filtered
from newsmill.transforms.stages.filtering.measuring import loss_totals, measured
from newsmill.transforms.stages.finishing.splits import assign_splits
from newsmill.transforms.stages.steps import ActiveSteps


@dataclass(frozen=True)
class Finisher:
    settings: Settings
    steps: ActiveSteps
    run: int
    rebuilding: bool

    def finish(
        self, drafts: pa.Table, texts: pa.Array, lost: list[pa.Table], fixed: pa.Table | None = None
    ) -> pa.Table:
        """The articles with their final `texts`, keys, split, signals, and `reason` if dropped.

        `lost` has the passages that were taken from them.
        """
        columns, n_chars = columns_of(drafts) | text_keys(texts), lengths(texts)
        columns |= {
            "text": texts,
            "run": pa.repeat(self.run, len(texts)),
            "n_chars": n_chars,
            "n_bytes": pc.binary_length(texts),
            "boilerplate_chars": columns["n_chars"].to_numpy() - n_chars,
        }
        columns |= assign_splits(columns, fixed, self.settings.split, self.rebuilding)
        articles = measured(pa.table(columns), loss_totals(lost), self.steps.all_signals)
        return filtered(articles, self.steps.all_filters, self.settings)
