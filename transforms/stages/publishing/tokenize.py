"""Tokenizing the kept articles into shards, and merging the small shards of earlier runs."""

from dataclasses import dataclass
from functools import partial

from newsmill.transforms.corpus.manifest import Shard, Tokenizer
from newsmill.transforms.stages.publishing.compact import merge_shards, shards_to_merge
from newsmill.transforms.stages.publishing.published import Published
from newsmill.transforms.stages.publishing.shard_plan import plan_shards
from newsmill.transforms.stages.publishing.shards import ShardWriter
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import Articles


@dataclass(frozen=True)
class Tokenized:
    """The shards of the next version: those `encoded` in this run, and the `older` ones."""

    tokenizer: Tokenizer
    encoded: list[Shard]
    older: list[Shard]
    n_new_documents: int


def tokenize(
    run: Run, kept: Articles, reuse: WorkTable | None, tokenizer: Tokenizer, published: Published
) -> Tokenized:
    change, older = run.change, []
    writer = ShardWriter(run.folder, tokenizer, change.run)
    units, spends = plan_shards(run, kept, reuse)
    write = partial(writer.tokenize, kept.parts)
    encoded = run.executor.for_each("write shards", write, units, Shard, spends)
    if change.extended and not change.retrain:
        groups = [] if change.remeasure else shards_to_merge(published.shards, change.extended.runs)
        merge, merges = partial(merge_shards, writer), list(enumerate(groups, len(units)))
        replaced = {shard.ids.path for group in groups for shard in group}
        older = [shard for shard in published.shards if shard.ids.path not in replaced]
        older += run.executor.for_each("merge shards", merge, merges, Shard)
    n_documents = sum(shard.n_documents for shard in encoded + older)
    return Tokenized(tokenizer, encoded, older, n_documents - published.parts.n_articles)
