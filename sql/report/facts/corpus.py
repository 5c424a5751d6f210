"""What several sections need to know of a corpus, each read once."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq
from sentencepiece import SentencePieceProcessor

from newsmill.sql.report.facts.estimate import Estimate, estimated_tokens
from newsmill.sql.report.facts.files import opened, query_text
from newsmill.sql.report.facts.piece_use import PieceUse, count_piece_use
from newsmill.sql.tallies import Tallies
from newsmill.transforms.corpus.comparison import Comparison, Measure
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.settings.report import ReportSettings
from newsmill.transforms.settings.tokenizer import SampleSettings


class Corpus:
    """The facts of a corpus. Its counts are by language; `languages` has the largest first."""

    def __init__(self, tallies: Tallies, width: int | None) -> None:
        root, manifest = tallies.root, tallies.manifest
        self.root, self.manifest, self.tallies = root, manifest, tallies
        self.db = tallies.of("documents", "dropped", "cleaning")
        settings = ReportSettings.model_construct(**manifest.runs[-1].settings.get("report", {}))
        self.model_width = width or settings.model_width
        with opened(root, manifest.tokenizer.comparison) as file:
            self.comparison = Comparison.model_validate_json(file.read())
        candidates = {each.name: each for each in self.comparison.candidates}
        self.adopted = candidates[self.comparison.adopted]
        self.tokenizer_run = next(r for r in manifest.runs if r.run == manifest.tokenizer.run)
        self.documents: Counter[str] = Counter()
        self.chars: Counter[str] = Counter()
        self.tokens: Counter[str] = Counter()
        for shard in manifest.shards:
            self.documents[shard.lang] += shard.n_documents
            self.chars[shard.lang] += shard.n_chars
            self.tokens[shard.lang] += shard.n_tokens
        self.languages = sorted(self.tokens, key=lambda lang: (-self.tokens[lang], lang))

    def query(self, name: str, **parameters: Any) -> list[tuple[Any, ...]]:
        return self.db.execute(query_text(name), parameters).fetchall()

    def load_model(self, entry: File) -> SentencePieceProcessor:
        with opened(self.root, entry) as file:
            model = SentencePieceProcessor()
            model.LoadFromSerializedProto(file.read())
            return model

    def measures(self, candidate: str) -> dict[str, Measure]:
        own = {each.lang: each for each in self.comparison.measures if each.candidate == candidate}
        return {lang: own[lang] for lang in sorted(own, key=lambda k: (-self.tokens[k], k))}

    def budget(self, lang: str) -> int:
        return SampleSettings.model_construct(**self.tokenizer_run.settings["sample"]).budget(lang)

    @property
    def was_trained(self) -> bool:
        return bool(self.sample["training"])

    @cached_property
    def model(self) -> SentencePieceProcessor:
        return self.load_model(self.manifest.tokenizer.model)

    @cached_property
    def vocab(self) -> pa.Table:
        with opened(self.root, self.manifest.tokenizer.vocab) as file:
            return pq.ParquetFile(file).read(["id", "piece", "kind"])

    @cached_property
    def kinds(self) -> npt.NDArray[np.str_]:
        return np.array(self.vocab["kind"].to_pylist())

    @cached_property
    def is_ordinary(self) -> npt.NDArray[np.bool_]:
        """Bytes and special pieces are in the vocabulary whether or not the text needs them."""
        return ~np.isin(self.kinds, ["byte", "special"])

    @cached_property
    def piece_use(self) -> PieceUse:
        return count_piece_use(self.tallies, self.vocab)

    @cached_property
    def sample(self) -> dict[str, dict[str, tuple[int, int]]]:
        """Articles and characters, by purpose and language."""
        with opened(self.root, self.manifest.tokenizer.sample) as file:
            rows = pq.ParquetFile(file).read(["purpose", "lang", "n_chars"])
        self.db.register("sampled", rows)
        sizes: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
        for purpose, lang, articles, chars in self.query("sample"):
            sizes[purpose][lang] = articles, chars
        return sizes

    @cached_property
    def feeds(self) -> list[tuple[str, str, int, int]]:
        """Each language's largest feeds: language, name, documents and tokens."""
        return self.query("feeds")

    @cached_property
    def estimate(self) -> Estimate:
        chosen_in = self.tokenizer_run.run
        rebuilt = any(r.kind == "rebuild" and r.run > chosen_in for r in self.manifest.runs)
        rows = self.query("totals", last_run=self.manifest.version if rebuilt else chosen_in)
        chars = {lang: count for lang, count, _ in rows}
        names = [each.name for each in self.comparison.candidates]
        return Estimate(
            rebuilt,
            counted={lang: count for lang, _, count in rows},
            by_candidate={name: estimated_tokens(self.measures(name), chars) for name in names},
        )
