"""What a trial compares: the corpus as it is, and its selections, tokenizers and rivals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from newsmill.transforms.corpus.named import NamedCorpus
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.loader.choice import Choice, Chosen, tokens_with_eos
from newsmill.transforms.tools.loader.selection import select_shards
from newsmill.transforms.tools.trial.encoding import Encoding

BASELINE = "as it is"


@dataclass(frozen=True)
class Variant:
    """Some documents of `train`, and the tokenizer to read them with. `stored` made their ids."""

    name: str
    kind: Literal["baseline", "selection", "tokenizer", "corpus"]
    corpus: NamedCorpus
    where: str | None
    chosen: Sequence[Chosen]
    stored: Encoding
    encoding: Encoding

    @property
    def has_ids(self) -> bool:
        return self.encoding.sha256 == self.stored.sha256

    @property
    def stored_tokens(self) -> int:
        """The length of an epoch, in the ids that the corpus has."""
        return tokens_with_eos(self.chosen)


def variants_of(
    corpus: NamedCorpus, wheres: Sequence[str], tokenizers: Sequence[str], against: Sequence[str]
) -> list[Variant]:
    """The baseline, and then each variant once."""
    variants = [baseline := _whole(BASELINE, "baseline", corpus)]
    for where in dict.fromkeys(wheres):
        name, chosen = f"where {where}", _chosen(corpus, where)
        variants.append(replace(baseline, name=name, kind="selection", where=where, chosen=chosen))
    for model in dict.fromkeys(tokenizers):
        name, encoding = f"tokenizer {model}", Encoding.named(model, corpus)
        variants.append(replace(baseline, name=name, kind="tokenizer", encoding=encoding))
    for other in dict.fromkeys(against):
        variants.append(_whole(f"corpus {other}", "corpus", NamedCorpus.named(other)))
    return variants


def _whole(name: str, kind: Literal["baseline", "corpus"], corpus: NamedCorpus) -> Variant:
    if "://" in corpus.root:
        raise InputError(
            f"A trial maps shards into memory, so it needs {corpus.root} on a disk. "
            f"Copy it, as with: aws s3 sync {corpus.root} corpus"
        )
    encoding = Encoding.of_corpus(corpus)
    return Variant(name, kind, corpus, None, _chosen(corpus, None), encoding, encoding)


def _chosen(corpus: NamedCorpus, where: str | None) -> list[Chosen]:
    shards = select_shards(corpus.manifest, "train", None)
    if not (chosen := Choice.checked(corpus.root, corpus.manifest, where, None).of(shards, 0)):
        raise InputError(f"No document of train is chosen by --where {where!r}.")
    return chosen
