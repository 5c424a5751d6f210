"""Which tokenizer was adopted, and why."""

from collections.abc import Iterator

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import ratio, rounded, share
from newsmill.sql.report.page import Block, Code, Headlines, Note, Text, Verdict
from newsmill.transforms.corpus.comparison import Candidate

_MOST_RIVALS = 3


def adopted_tokenizer(corpus: Corpus) -> Iterator[Block]:
    adopted, estimates = corpus.adopted, corpus.comparison.estimated_tokens
    rivals = [each for each in corpus.comparison.candidates if each.name != adopted.name]
    rivals.sort(key=lambda each: estimates[each.name])
    if corpus.was_trained:
        trades = [_trade(corpus, rival) for rival in rivals[:_MOST_RIVALS]]
        yield Verdict(f"Adopted: {adopted.name}", [f"Why: {_reason(corpus)}.", *trades])
    else:
        why = ["Why: it was given with ", Code("--tokenizer"), ", so none was trained."]
        yield Verdict("Adopted: your own tokenizer", [why])
    yield Headlines(
        {
            "documents": rounded(corpus.documents.total()),
            "tokens": rounded(corpus.tokens.total()),
            "characters a token": ratio(corpus.chars.total(), corpus.tokens.total()),
            "pieces": f"{adopted.vocab_size:,}",
            f"embedding at width {corpus.model_width:,}": _embedding(corpus, adopted),
        }
    )
    yield Note(
        [
            "The model is ",
            Code("tokenizer/tokenizer.model"),
            f", chosen in run {corpus.tokenizer_run.run}. Its SHA-256 begins with ",
            Code(adopted.model.sha256[:12]),
            ".",
        ]
    )


def _reason(corpus: Corpus) -> str:
    """Of the comparison's steps, those that concern the winner."""
    steps = corpus.comparison.reason.split("; ")
    own = [step for step in steps if corpus.adopted.name in step.replace(",", "").split()]
    return "; ".join(own or steps)


def _trade(corpus: Corpus, rival: Candidate) -> Text:
    adopted, estimates = corpus.adopted, corpus.comparison.estimated_tokens
    extra = estimates[rival.name] - estimates[adopted.name]
    growth = rival.vocab_size - adopted.vocab_size
    embedding = "an embedding of the same size"
    if growth:
        embedding = (
            f"an embedding {share(abs(growth), adopted.vocab_size, 0)} "
            f"{'larger' if growth > 0 else 'smaller'}: {_embedding(corpus, rival)} parameters "
            f"against {_embedding(corpus, adopted)}"
        )
    return (
        f"With {rival.name} the corpus would have {share(abs(extra), estimates[adopted.name], 2)} "
        f"{'more' if extra > 0 else 'fewer'} tokens, and the model {embedding}."
    ) + _straddling(corpus, rival)


def _straddling(corpus: Corpus, rival: Candidate) -> str:
    shares = [
        share(measure.straddling_tokens, measure.tokens)
        for each in (rival, corpus.adopted)
        if (measure := corpus.measures(each.name).get("ja"))
        and measure.straddling_tokens is not None
    ]
    if len(shares) < 2 or rival.recipe == corpus.adopted.recipe:
        return ""
    return f" Of its Japanese tokens {shares[0]} straddle words, against {shares[1]}."


def _embedding(corpus: Corpus, candidate: Candidate) -> str:
    return rounded(candidate.vocab_size * corpus.model_width)
