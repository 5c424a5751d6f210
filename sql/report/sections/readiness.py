"""Whether the corpus is fit to train on, and the selections that would make it fitter."""

from collections import Counter
from collections.abc import Iterator

from newsmill.sql.flaws import BY_LENGTH, FLAWED, FLAWS, SELECTIONS, SHORT
from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import counted, rounded, share
from newsmill.sql.report.page import Block, Code, Heading, Note, Table, Text, Verdict
from newsmill.sql.report.sections.languages import main_languages
from newsmill.transforms.base.conditions import quoted

# The shares of flawed tokens up to which each answer holds.
_ANSWERS = {0.05: "Yes, as it is", 0.5: "Yes, with a selection", 1: "Not as it is"}
_WORTH_A_MENTION = 0.001
_TOKENS_A_PARAMETER = 20


def readiness(corpus: Corpus) -> Iterator[Block]:
    has_signals = corpus.manifest.has_signals
    selections = SELECTIONS if has_signals else BY_LENGTH
    flaws = [FLAWED, *(flaw.condition for flaw in FLAWS)] if has_signals else []
    documents, tokens = _in_train(corpus, [*selections, SHORT.condition, *flaws])
    if not (total := tokens["true"].total()):
        yield Verdict("No", ["The split train has no tokens."])
        return
    size = (
        f"The split train has {rounded(total)} tokens in {counted(documents['true'], 'document')}: "
        f"by the rule of thumb of {_TOKENS_A_PARAMETER} tokens a parameter, enough for a model of "
        f"{rounded(total / _TOKENS_A_PARAMETER)} parameters in one epoch. Of those tokens, "
        f"{share(tokens[SHORT.condition].total(), total)} are in documents that {SHORT.words}."
    )
    if has_signals:
        flawed = tokens[FLAWED].total()
        answer = next(words for most, words in _ANSWERS.items() if flawed <= most * total)
        yield Verdict(answer, [_flaws(tokens), size])
    else:
        mend = ["This corpus is older than the signals. ", Code("newsmill run --remeasure")]
        yield Verdict("Not measured yet", [[*mend, " adds them, from its stored text."], size])

    yield Heading("Ready selections, and the tokens of train that each leaves")
    languages = main_languages(corpus)
    rows: list[list[Text]] = [
        [
            [Code(condition)],
            words,
            f"{documents[condition]:,}",
            f"{tokens[condition].total():,}",
            share(tokens[condition].total(), total),
            *(share(tokens[condition][lang], tokens["true"][lang], 0) for lang in languages),
        ]
        for condition, words in selections.items()
    ]
    header = ["where", "keeps", "documents", "tokens", "of all", *languages]
    yield Table(header, rows, label_columns=2)
    yield Note(
        [
            "A selection costs no rebuild and no copy. Give it to the loader as ",
            Code('where="…"'),
            ", or to an export as ",
            Code("--where"),
            ".",
        ]
    )


def _in_train(
    corpus: Corpus, conditions: list[str]
) -> tuple[Counter[str], dict[str, Counter[str]]]:
    """For each condition, the documents that meet it, and their tokens by language."""
    sums = ", ".join(
        f"[sum({quoted(f'documents {each}')}), sum({quoted(f'tokens {each}')})]"
        for each in conditions
    )
    query = f"SELECT lang, {sums} FROM selection_sums WHERE split = 'train' GROUP BY lang"
    documents, tokens = Counter[str](), {each: Counter[str]() for each in conditions}
    for lang, *pairs in corpus.db.sql(query).fetchall():
        for condition, (n_documents, n_tokens) in zip(conditions, pairs, strict=True):
            documents[condition] += n_documents
            tokens[condition][lang] = n_tokens
    return documents, tokens


def _flaws(tokens: dict[str, Counter[str]]) -> str:
    total, flawed = tokens["true"].total(), tokens[FLAWED].total()
    found = sorted(((tokens[flaw.condition].total(), flaw.words) for flaw in FLAWS), reverse=True)
    parts = [
        f"{share(count, total)} in those that {words}"
        for count, words in found
        if count >= _WORTH_A_MENTION * total
    ]
    overall = f"{share(flawed, total)} of the tokens are in documents with a flaw"
    return f"{overall}: {'; '.join(parts)}." if parts else f"{overall}."
