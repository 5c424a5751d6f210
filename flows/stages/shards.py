"""The stage `tokenize`, which also merges the small shards of earlier runs."""

from dataclasses import dataclass
from functools import partial

from newsmill.flows.stages.context import Context
from newsmill.transforms.corpus.manifest import Shard, Tokenizer
from newsmill.transforms.stages.publishing.compact import merge_shards, shards_to_merge
from newsmill.transforms.stages.publishing.shard_plan import plan_shards
from newsmill.transforms.stages.publishing.shards import ShardWriter


@dataclass(frozen=True)
class Tokenized:
    """`older` shards hold the published documents that were not encoded again."""

    written: list[Shard]
    older: list[Shard]


def tokenize(context: Context, tokenizer: Tokenizer, published: list[Shard]) -> Tokenized:
    change = context.change
    with context.ledger() as ledger:
        units = plan_shards(ledger, context.work)
    writer = ShardWriter(context.folder, tokenizer, change.run)
    written = context.steps.for_each("write shards", writer.write, units, Shard)
    if change.kind != "add" or not change.base:
        return Tokenized(written, [])
    groups = shards_to_merge(published, change.base.runs)
    merges = list(enumerate(groups, len(units)))
    merged = context.steps.for_each("merge shards", partial(merge_shards, writer), merges, Shard)
    replaced = {shard.ids.path for group in groups for shard in group}
    return Tokenized(
        written, [each for each in published if each.ids.path not in replaced] + merged
    )
