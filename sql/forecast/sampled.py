"""What changed settings do to a sample of the stored documents."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.base import storage
from newsmill.transforms.base.columns.lengths import lengths
from newsmill.transforms.base.columns.texts import TEXT, columns_of, flags
from newsmill.transforms.corpus import reasons
from newsmill.transforms.corpus.documents import sample_documents
from newsmill.transforms.corpus.files import checked_path
from newsmill.transforms.corpus.keys.columns import text_keys
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.settings import Changed, Settings
from newsmill.transforms.settings.cleaning import Removal
from newsmill.transforms.stages.cleaning.own_rules import with_own_rules
from newsmill.transforms.stages.filtering.apply import filtered
from newsmill.transforms.stages.filtering.filters import Filter
from newsmill.transforms.stages.filtering.measuring import loss_totals, remeasured
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.text.edits import Edits
from newsmill.transforms.text.privacy.masks import find_values, with_placeholders

SAMPLED_SETTINGS = (
    *("filters.", "signals.", "cleaning.", "source.languages"),
    *("boilerplate.remove", "boilerplate.keep"),
)

_PLACES, _DOCUMENTS_A_PLACE = 250, 20
_PASSAGES = """
SELECT DISTINCT doc_id, rule, passage, lang FROM stripped JOIN sample USING (doc_id) ORDER BY ALL
"""
_UNWANTED_LANGUAGE = Filter(
    "language", "len($source_languages) > 0 AND lang NOT IN $source_languages", Reason.LANGUAGE
)


@dataclass(frozen=True)
class Outcome:
    """A sampled document under the new settings. `effects` has an excerpt for each that it felt."""

    name: str
    lang: str
    tokens_before: int
    tokens_after: int
    is_dropped: bool
    effects: dict[str, str]


def drawn(root: str, base: Manifest, db: DuckDBPyConnection) -> list[tuple[pa.Table, pa.Table]]:
    """For each language, a sample of its documents and the passages that those have lost."""
    samples = {}
    for lang in sorted({shard.lang for shard in base.shards}):
        shards = [shard for shard in base.shards if shard.lang == lang]
        samples[lang] = sample_documents(root, shards, _PLACES, _DOCUMENTS_A_PLACE).sort_by(
            "doc_id"
        )
    db.register("sample", pa.concat_tables(x.select(["doc_id", "lang"]) for x in samples.values()))
    passages = db.sql(_PASSAGES).to_arrow_table()
    return [(each, passages.filter(pc.field("lang") == lang)) for lang, each in samples.items()]


@dataclass(frozen=True)
class Resampler:
    """Takes stored documents through the steps whose settings have `changed`."""

    root: str
    base: Manifest
    settings: Settings
    changed: Changed
    steps: ActiveSteps
    new_model: bytes | None

    def outcomes(self, sample: pa.Table, passages: pa.Table) -> list[Outcome]:
        effects: list[dict[str, str]] = [{} for _ in range(len(sample))]
        texts, passages = self._with_returning(sample, passages, effects)
        texts = self._with_new_rules(sample, texts, effects)
        texts = self._with_new_masks(texts, effects)
        is_edited = flags(pc.not_equal(texts, sample["text"].cast(TEXT)))
        judged = self._judged(sample, texts, passages, bool(is_edited.any()))

        tokens = sample["n_tokens"].to_numpy().copy()
        anew = is_edited | bool(self.new_model)
        tokens[anew] = list(map(len, self._model.Encode(texts.filter(anew).to_pylist())))
        rows = zip(sample.to_pylist(), judged.to_pylist(), tokens.tolist(), effects, strict=True)
        return [_outcome(*each) for each in rows]

    def _with_returning(
        self, sample: pa.Table, passages: pa.Table, effects: list[dict[str, str]]
    ) -> tuple[pa.Array, pa.Table]:
        """The texts with the passages that would not be stripped, and those that still would."""
        returning = defaultdict(list)
        returns = [self._returns(each["rule"], each["passage"]) for each in passages.to_pylist()]
        for each in passages.filter(pa.array(returns, pa.bool_())).to_pylist():
            returning[each["doc_id"]].append(each["passage"])
        texts = sample["text"].to_pylist()
        for row, doc_id in enumerate(sample["doc_id"].to_pylist()):
            if found := returning[doc_id]:
                texts[row] = "\n".join([texts[row], *found])
                effects[row]["Get stripped text back"] = found[0]
        return pa.array(texts, TEXT), passages.filter(~np.array(returns, np.bool_))

    def _returns(self, rule: str, passage: str) -> bool:
        furniture = self.settings.boilerplate
        if rule in self._former_rules:
            return rule not in self._own_rules
        is_off = rule == "boilerplate" and not furniture.remove
        return is_off or ("boilerplate.keep" in self.changed and furniture.keeps(passage))

    def _with_new_rules(
        self, sample: pa.Table, texts: pa.Array, effects: list[dict[str, str]]
    ) -> pa.Array:
        removals = [x for x in self.settings.cleaning.remove if x.name not in self._former_rules]
        functions = [x for x in self.steps.own_code.rules if x.name not in self._former_rules]
        texts = with_own_rules(texts, sample, removals, functions, edits := Edits())
        lost = {(rule, row): passage for rule, row, passage in edits.passages}
        for rule, rows in edits.counts.items():
            for row in rows:
                effects[row][f"Changed by the rule {rule}"] = lost.get((rule, row), "")
        return texts

    def _with_new_masks(self, texts: pa.Array, effects: list[dict[str, str]]) -> pa.Array:
        values = find_values(texts, set(self.settings.privacy.mask) - set(self.base.masked_kinds))
        for row, found in values.items():
            for start, end, kind in found:
                effects[row][f"Masked as {kind.name}"] = texts[row].as_py()[
                    max(0, start - 60) : end
                ]
        return with_placeholders(texts, values)

    def _judged(
        self, sample: pa.Table, texts: pa.Array, passages: pa.Table, is_edited: bool
    ) -> pa.Table:
        """The filters' verdict on each document."""
        made = {"text": texts, "n_chars": lengths(texts), "boilerplate_chars": [0] * len(texts)}
        articles = pa.table(columns_of(sample) | made | text_keys(texts))
        signals = [
            each
            for each in self.steps.all_signals
            if is_edited
            or each.name not in sample.schema.names
            or f"signals.{each.name}" in self.changed
        ]
        if signals:
            articles = remeasured(articles, loss_totals([passages]), signals)
        judged = filtered(articles, (_UNWANTED_LANGUAGE, *self.steps.all_filters), self.settings)
        return judged.select(["reason", "detail", "evidence"])

    @cached_property
    def _own_rules(self) -> set[str]:
        return {*self.settings.cleaning.rules, *(x.name for x in self.settings.cleaning.remove)}

    @cached_property
    def _former_rules(self) -> set[str]:
        stored = self.base.runs[-1].settings.get("cleaning", {})
        return {*stored.get("rules", ()), *(Removal(**x).name for x in stored.get("remove", ()))}

    @cached_property
    def _model(self) -> SentencePieceProcessor:
        stored = checked_path(self.root, self.base.tokenizer.model)
        return SentencePieceProcessor(model_proto=self.new_model or storage.read_bytes(stored))


def _outcome(
    document: dict[str, Any], verdict: dict[str, Any], tokens: int, effects: dict[str, str]
) -> Outcome:
    if is_dropped := bool(verdict["reason"]):
        label = reasons.label(verdict["reason"], verdict["detail"])
        effects, tokens = {f"Dropped as {label}": verdict["evidence"] or ""}, 0
    shown = {effect: excerpt or document["text"] for effect, excerpt in effects.items()}
    name = document["link"] or document["id"] or document["doc_id"]
    return Outcome(name, document["lang"], document["n_tokens"], tokens, is_dropped, shown)
