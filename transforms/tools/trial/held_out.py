"""The texts on which all variants are scored: a sample of `val`, and of the user's files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.batches import pack
from newsmill.transforms.corpus.documents import read_columns, read_rows
from newsmill.transforms.corpus.named import NamedCorpus
from newsmill.transforms.corpus.schemas import DOCUMENTS
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.inspection.texts.read import read_texts
from newsmill.transforms.tools.inspection.texts.sample import sample_texts
from newsmill.transforms.tools.inspection.texts.text import Text, verbatim
from newsmill.transforms.tools.loader.choice import Array
from newsmill.transforms.tools.trial.leaks import trained_on

VAL, FILES = "val", "files"

# A text is cut to this share of its language's sample, so that no few decide.
_LONGEST_SHARE = 1 / 20
# So much more is drawn where some of it may have to be left out.
_SPARE = 10
# The curves are measured on this share of the sample.
_PROBE_SHARE = 1 / 10


class Drawn(NamedTuple):
    text: str
    link: str | None = None


@dataclass(frozen=True)
class HeldOut:
    """The sample of one source. Weighted, its languages have the shares of the whole source.

    `left_out` of the `looked_at` texts are in the `train` of a corpus of the trial.
    """

    name: str
    texts: list[str]
    langs: Array
    weights: Array
    looked_at: int
    left_out: int

    @property
    def n_bytes(self) -> Array:
        return np.array([len(text.encode()) for text in self.texts])


@dataclass(frozen=True)
class Probe:
    """The few texts of `val` that are scored during a training, whatever the other variants are.

    Those that another corpus has in `train` weigh nothing.
    """

    texts: list[str]
    weights: Array


def held_out(
    corpus: NamedCorpus, others: Sequence[NamedCorpus], files: Sequence[str], chars: int
) -> tuple[list[HeldOut], Probe]:
    """About `chars` characters a language of `val`, and as many of all `files` together."""
    longest = int(chars * _LONGEST_SHARE)
    totals, drawn = _of_val(corpus, chars * (_SPARE if others else 1), longest)
    if not drawn:
        raise InputError(
            f"{corpus.name} has no document in val to score the models on. "
            "Build it with a larger split.val."
        )
    sources = [_sample(VAL, drawn, totals, others, chars, longest)]
    few = {lang: _first(own, int(chars * _PROBE_SHARE), longest) for lang, own in drawn.items()}
    probed = _sample(VAL, few, totals, [], chars, longest)
    is_clean = ~_leaks(others, [each for own in few.values() for each in own])
    if files:
        totals, drawn = _of_files(files, chars * _SPARE)
        sources.append(_sample(FILES, drawn, totals, [corpus, *others], chars, longest))
    if not any(source.texts for source in sources):
        raise InputError(
            "No held-out text is left, as a corpus of the trial has all of it in train. "
            "Name other text with --on."
        )
    return sources, Probe(probed.texts, probed.weights * is_clean)


def _of_val(
    corpus: NamedCorpus, chars: int, longest: int
) -> tuple[Counter[str], dict[str, list[Drawn]]]:
    """Each language's characters, and its documents with the lowest ids, which are hashes."""
    totals, drawn = Counter[str](), {}
    val = [each for each in corpus.manifest.shards if each.split == VAL and each.n_documents]
    for lang in sorted({shard.lang for shard in val}):
        shards = [shard for shard in val if shard.lang == lang]
        totals[lang] = sum(shard.n_chars for shard in shards)
        listed = pa.concat_tables(
            table
            for shard in shards
            for table in read_columns(corpus.root, shard, DOCUMENTS, ["doc_id", "n_chars"])
        )
        order = listed["doc_id"].to_numpy().argsort()
        sizes = listed["n_chars"].to_numpy()[order].clip(max=longest)
        rows = np.sort(order[: sizes.cumsum().searchsorted(chars) + 1])
        starts = np.cumsum([0, *(shard.n_documents for shard in shards)])
        by_shard = zip(shards, starts, np.split(rows, rows.searchsorted(starts[1:])), strict=False)
        found = pa.concat_tables(
            table
            for shard, start, own in by_shard
            for table in read_rows(corpus.root, shard, own - start, ["doc_id", "text", "link"])
        )
        drawn[lang] = [Drawn(e["text"], e["link"]) for e in found.sort_by("doc_id").to_pylist()]
    return totals, drawn


def _of_files(files: Sequence[str], chars: int) -> tuple[Counter[str], dict[str, list[Drawn]]]:
    totals = Counter[str]()

    def counted() -> Iterator[Text]:
        for text in read_texts(files, by_line=True, splits=[[VAL]]):
            if content := text.read().removeprefix("\ufeff").strip():
                totals[text.lang] += len(content)
                yield verbatim(text.name, text.lang, content)

    if not (sample := sample_texts(counted(), chars)):
        raise InputError(f"There is no text in {', '.join(files)}.")
    return totals, {lang: list(map(Drawn, dict.fromkeys(own))) for lang, own in sample.items()}


def _sample(
    name: str,
    drawn: dict[str, list[Drawn]],
    totals: Counter[str],
    corpora: Sequence[NamedCorpus],
    chars: int,
    longest: int,
) -> HeldOut:
    every = [(lang, each) for lang, own in drawn.items() for each in own]
    leaks, clean = _leaks(corpora, [each for _, each in every]), defaultdict(list)
    for lang, each in compress(every, ~leaks):
        clean[lang].append(each)
    texts, langs, weights = [], [], []
    for lang, own in clean.items():
        texts += (kept := [each.text[:longest] for each in _first(own, chars, longest)])
        langs += [lang] * len(kept)
        weights += [totals[lang] / sum(map(len, kept))] * len(kept)
    return HeldOut(name, texts, np.array(langs), np.array(weights), len(every), int(leaks.sum()))


def _leaks(corpora: Sequence[NamedCorpus], drawn: Sequence[Drawn]) -> Array:
    texts, links = [each.text for each in drawn], [each.link for each in drawn]
    leaks = np.zeros(len(drawn), bool)
    for corpus in corpora:
        leaks |= trained_on(corpus, texts, links)
    return leaks


def _first(drawn: Sequence[Drawn], chars: int, longest: int) -> list[Drawn]:
    return next(pack(drawn, lambda each: min(len(each.text), longest), chars))
